import { join, sep } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { findNodeAtLocation, getNodeValue, type Node, type ParseError, parseTree } from "jsonc-parser";
import { agentFolder } from "../../acp/agent-files.ts";
import type { AgentName } from "../../protocol/agents.ts";
import { Failure } from "../../protocol/errors.ts";
import { userHome } from "../../sandbox/paths.ts";
import { withMember, withoutMember } from "./json-edits.ts";
import { onWindows, shellQuoted } from "./launcher.ts";

const EMPTY = "{}\n";

export function hasHooks(text: string | null, settings: AgentSettings): boolean {
  const root = parse(text ?? EMPTY, settings);
  return settings.events.every((event) =>
    findNodeAtLocation(root, ["hooks", event])?.children?.some((node) => isCurrent(node, settings)),
  );
}

export function hasAnyHook(text: string | null, settings: AgentSettings): boolean {
  return text !== null && withoutEntries(text, settings) !== text;
}

export function withHooks(original: string | null, settings: AgentSettings): string {
  if (original !== null && hasHooks(original, settings)) return original;
  let text = withoutEntries(original?.trim() ? original : EMPTY, settings);
  const at = (...path: string[]): Node | undefined => findNodeAtLocation(parse(text, settings), path);
  /** Makes sure that `key` exists in the object at `path`. */
  const provide = (path: string[], key: string, value: unknown): void => {
    if (!at(...path, key))
      text = withMember(text, requireType(at(...path), "object", settings), { key, value });
  };
  for (const [key, value] of Object.entries(settings.required ?? {})) provide([], key, value);
  provide([], "hooks", Object.fromEntries(settings.events.map((event) => [event, [settings.entry]])));
  for (const event of settings.events) {
    provide(["hooks"], event, [settings.entry]);
    const list = requireType(at("hooks", event), "array", settings);
    if (!list.children?.some((node) => isCurrent(node, settings)))
      text = withMember(text, list, { value: settings.entry });
  }
  return text;
}

/** Null when the file holds nothing but what Forkpoint wrote, and is to be deleted. */
export function withoutHooks(text: string | null, settings: AgentSettings): string | null {
  return text === null || text === withHooks(null, settings) ? null : withoutEntries(text, settings);
}

function withoutEntries(original: string, settings: AgentSettings): string {
  let text = original;
  for (;;) {
    const hooks = findNodeAtLocation(parse(text, settings), ["hooks"]);
    const entry = hooks && findEntry(hooks);
    if (!entry) return text;
    text = withoutMember(text, outermostToRemove(entry));
  }
}

/** An object that runs the launcher, wherever that was when it was written. */
function findEntry(node: Node): Node | undefined {
  const runsLauncher = (property: Node): boolean =>
    /[\\/]forkpoint-hook(\.cmd)?'? \w+$/.test(String(property.children?.[1]?.value));
  if (node.type === "object" && node.parent?.type === "array" && node.children?.some(runsLauncher))
    return node;
  return node.children?.map(findEntry).find(Boolean);
}

/** The entry, or the group, the event or the whole `hooks` that would be empty without it. */
function outermostToRemove(entry: Node): Node {
  let member = entry;
  for (let parent = member.parent; parent?.parent; parent = member.parent) {
    if (parent.type !== "property" && parent.children?.length !== 1) break;
    member = parent;
  }
  return member;
}

function isCurrent(node: Node, { entry }: AgentSettings): boolean {
  return isDeepStrictEqual(JSON.parse(JSON.stringify(getNodeValue(node))), entry);
}

function parse(text: string, settings: AgentSettings): Node {
  const errors: ParseError[] = [];
  const source = text.trim() ? text.replace(/^\ufeff/, " ") : EMPTY;
  const root = parseTree(source, errors, { allowTrailingComma: true });
  const [error] = errors;
  if (!error) return requireType(root, "object", settings);
  throw unusable(settings, `is not valid JSON at line ${text.slice(0, error.offset).split("\n").length}`);
}

function requireType(node: Node | undefined, type: "object" | "array", settings: AgentSettings): Node {
  if (node?.type === type) return node;
  const name: unknown = node?.parent?.children?.[0]?.value;
  throw unusable(
    settings,
    `should have an ${type} ${typeof name === "string" ? `under "${name}"` : "at its top"}`,
  );
}

function unusable({ file }: AgentSettings, problem: string): Failure {
  return new Failure(
    "invalid_argument",
    `${file} ${problem}, so it was left as it is.`,
    "Correct it, then try again.",
  );
}

/** Where each agent keeps its user's hooks, and how it spells one. */
export interface AgentSettings {
  file: string;
  /** The events to hook, under `hooks`. */
  events: string[];
  /** What goes into each event's list. */
  entry: object;
  /** What the file must have at its top. */
  required?: { version: number };
  /** What is left for the person to do. */
  next?: string;
  /** Its own command for adding an MCP server for the user, up to the server's program. */
  addMcpServer?: string[];
}

/** The user's own settings are the place: a project's would be captured, and a goto could take the hooks away. */
export function settingsOf(agent: AgentName, launcher: string, env: Record<string, string>): AgentSettings {
  const bash = `${shellQuoted(launcher.replaceAll(sep, "/"))} ${agent}`;
  const powershell = `& '${launcher.replaceAll("'", "''")}' ${agent}`;
  // On Windows, Claude Code uses Git Bash or else PowerShell. A path without quotes means the same in both.
  const isPortable = agent === "claude" && !bash.startsWith("'");
  const command = onWindows && !isPortable ? powershell : bash;
  const shell = agent === "claude" && command === powershell ? { shell: "powershell" } : {};
  const grouped = { hooks: [{ type: "command", command, ...shell }] };
  const restart = "It takes effect in conversations that start from now on.";
  switch (agent) {
    case "claude":
      return {
        file: join(agentFolder(agent, env), "settings.json"),
        events: [
          "UserPromptSubmit",
          "PostToolUse",
          "PostToolUseFailure",
          "Stop",
          "StopFailure",
          "SessionEnd",
        ],
        addMcpServer: ["claude", "mcp", "add", "--scope", "user", "forkpoint", "--"],
        entry: grouped,
        next: restart,
      };
    case "codex":
      return {
        file: join(agentFolder(agent, env), "hooks.json"),
        events: ["UserPromptSubmit", "PostToolUse", "Stop", "Interrupt", "SessionEnd"],
        addMcpServer: ["codex", "mcp", "add", "forkpoint", "--"],
        entry: grouped,
        next: "Codex runs new hooks only once you trust them: open /hooks there.",
      };
    case "gemini":
      return {
        file: join(agentFolder(agent, env), "settings.json"),
        events: ["BeforeAgent", "AfterTool", "AfterAgent", "SessionEnd"],
        addMcpServer: ["gemini", "mcp", "add", "--scope", "user", "forkpoint"],
        entry: grouped,
        next: restart,
      };
    case "copilot":
      return {
        file: join(agentFolder(agent, env), "hooks", "forkpoint.json"),
        events: ["userPromptSubmitted", "postToolUse", "agentStop", "sessionEnd"],
        addMcpServer: ["copilot", "mcp", "add", "forkpoint", "--"],
        entry: { type: "command", ...(onWindows ? { powershell } : { bash }) },
        required: { version: 1 },
        next: restart,
      };
    case "cursor":
      return {
        file: join(userHome(env), ".cursor", "hooks.json"),
        events: ["beforeSubmitPrompt", "postToolUse", "afterAgentResponse", "stop"],
        entry: { command },
        required: { version: 1 },
      };
  }
}
