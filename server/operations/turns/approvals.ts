import type { Low } from "lowdb";
import { isCommandPattern } from "../../agent/command-rules.ts";
import type { ApprovalRule } from "../../protocol/caller.ts";
import { Failure } from "../../protocol/errors.ts";
import type { Context } from "../../workspace/context.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/** The rules live in the store, where nothing in the folder can add to them. */
function savedRules({ store }: Workspace): Promise<Low<{ rules: ApprovalRule[] }>> {
  return store.state<{ rules: ApprovalRule[] }>("approvals", { rules: [] });
}

export async function approvalRules({ workspace }: Pick<Context, "workspace">): Promise<ApprovalRule[]> {
  return (await savedRules(workspace)).data.rules;
}

export async function addApprovalRule(
  { workspace }: Pick<Context, "workspace">,
  given: ApprovalRule,
): Promise<ApprovalRule[]> {
  const rule = checked({ ...given, pattern: workspace.secrets.hide(given.pattern) });
  const saved = await savedRules(workspace);
  await saved.update((data) => (data.rules = [...without(data.rules, rule), rule]));
  return saved.data.rules;
}

export async function removeApprovalRule(
  { workspace }: Context,
  given: ApprovalRule,
): Promise<ApprovalRule[]> {
  const saved = await savedRules(workspace);
  const rest = without(saved.data.rules, checked(given));
  if (rest.length === saved.data.rules.length) {
    throw new Failure(
      "not_found",
      `There is no ${given.kind} rule "${given.pattern}".`,
      "List them with `forkpoint allow list`.",
    );
  }
  await saved.update((data) => (data.rules = rest));
  return rest;
}

export async function removeRulesWithSecrets(workspace: Workspace): Promise<void> {
  const isClean = ({ pattern }: ApprovalRule): boolean => workspace.secrets.hide(pattern) === pattern;
  await (await savedRules(workspace)).update((data) => (data.rules = data.rules.filter(isClean)));
}

function without(rules: ApprovalRule[], { kind, pattern }: ApprovalRule): ApprovalRule[] {
  return rules.filter((rule) => rule.kind !== kind || rule.pattern !== pattern);
}

function checked({ kind, pattern }: ApprovalRule): ApprovalRule {
  if (kind === "command" && !isCommandPattern(pattern)) {
    const hint = "Give one command's words, with ` *` at the end for any further arguments: `npm test *`.";
    throw new Failure("invalid_argument", `"${pattern}" is not one plain command.`, hint);
  }
  if (kind !== "fetch") return { kind, pattern: pattern.trim() };
  if (/^https?:/.test(pattern) && URL.canParse(pattern)) return { kind, pattern: new URL(pattern).origin };
  throw new Failure(
    "invalid_argument",
    `"${pattern}" is not a web address.`,
    "Give an origin such as https://nodejs.org.",
  );
}
