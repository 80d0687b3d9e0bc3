import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { createTwoFilesPatch } from "diff";
import { decodeText, encodeLike, roundTrips } from "../../base/text.ts";
import { isAncestor } from "../../history/lineage.ts";
import { type AgentName, agentNames, agentTitles, isAgentName } from "../../protocol/agents.ts";
import { Failure } from "../../protocol/errors.ts";
import type { AgentInfo, SettingsChange } from "../../protocol/operations/agents.ts";
import { DAY_MS } from "../../protocol/phrases.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Warning } from "../../protocol/views.ts";
import { ifPresent, PRIVATE_DIRECTORY, PRIVATE_FILE, replaceDurably } from "../../store/durable.ts";
import { readHookFailure } from "../../store/hook-failure.ts";
import type { Context } from "../../workspace/context.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { originOf } from "./conversations.ts";
import { type AgentSettings, hasHooks, settingsOf, withHooks, withoutHooks } from "./hook-entries.ts";
import { installLauncher, launcherPath } from "./launcher.ts";

export function agents(context: Context): AgentInfo[] {
  return agentNames.map((agent) => infoOf(agent, settingsFor(context, agent)));
}

export async function connectAgent(
  context: Context,
  request: Parsed<"connectAgent">,
): Promise<SettingsChange> {
  if (request.yes) await installLauncher(context.workspace.home);
  const settings = settingsFor(context, request.agent);
  return { ...change(request, settings, withHooks), next: settings.next };
}

export function disconnectAgent(context: Context, request: Parsed<"disconnectAgent">): SettingsChange {
  return change(request, settingsFor(context, request.agent), withoutHooks);
}

function settingsFor({ workspace, client }: Context, agent: AgentName): AgentSettings {
  return settingsOf(agent, launcherPath(workspace.home), client.access.env);
}

/** Reads, edits and writes without a pause, in which the agent could save its settings. */
function change(
  { agent, yes = false }: Parsed<"connectAgent">,
  settings: AgentSettings,
  edit: (text: string | null, settings: AgentSettings) => string | null,
): SettingsChange {
  const { file } = settings;
  const { text: before, bytes } = read(file);
  const after = edit(before, settings);
  const written = yes && after !== before;
  if (written) write(file, after === null ? null : encodeLike(bytes, after));
  const patch =
    after === before
      ? ""
      : createTwoFilesPatch(file, file, before ?? "", after ?? "").replace(/^[^]*?(?=^---)/m, "");
  return { ...infoOf(agent, settings), before, after, patch, written };
}

function infoOf(agent: AgentName, settings: AgentSettings): AgentInfo {
  const info = { agent, title: agentTitles[agent], file: settings.file };
  try {
    return { ...info, connected: hasHooks(read(settings.file).text, settings) };
  } catch {
    // Settings that cannot be read hold no working hooks, and connecting says what is wrong with them.
    return { ...info, connected: false };
  }
}

/** The text is null where there is no file. Agents read JSON as UTF-8, so UTF-16 is refused by its NUL bytes. */
function read(file: string): { text: string | null; bytes: Buffer } {
  const bytes = ifPresent(() => readFileSync(file));
  if (!bytes) return { text: null, bytes: Buffer.alloc(0) };
  const text = decodeText(bytes);
  if (text !== undefined && roundTrips(bytes, text) && !bytes.includes(0)) return { text, bytes };
  throw new Failure(
    "invalid_argument",
    `${file} is not UTF-8, so it was left as it is.`,
    "Save it as UTF-8.",
  );
}

/** A file that is a link, as into a repository of dotfiles, stays one. */
function write(file: string, bytes: Buffer | null): void {
  const real = ifPresent(() => realpathSync(file));
  if (bytes === null && !lstatSync(file).isSymbolicLink()) return rmSync(file);
  const content = bytes ?? "{}\n";
  if (real === undefined) {
    mkdirSync(dirname(file), { recursive: true, mode: PRIVATE_DIRECTORY });
    return writeFileSync(file, content, { mode: PRIVATE_FILE });
  }
  const { mode } = statSync(real);
  replaceDurably(real, content);
  chmodSync(real, mode);
}

export function hookWarnings({ store }: Workspace): Warning[] {
  const failure = readHookFailure(store.directory);
  if (!failure || Date.now() - failure.time > DAY_MS) return [];
  const { agent, message, hint } = failure;
  return [{ code: "hook_failed", message: `A hook of ${titleOf(agent)} failed. ${message}`, hint }];
}

/** What a person has to know after going back into another agent's conversation. */
export function notRewoundNotice({ history }: Workspace): string | undefined {
  const origin = originOf(history, history.current);
  if (!origin?.settings.external) return undefined;
  // A person's later edits on that thread are no part of the conversation.
  const latest = history.captures.findLast(({ thread, turn }) => thread === origin.id && turn !== undefined);
  if (!latest || isAncestor(history, latest, history.present)) return undefined;
  const title = titleOf(origin.settings.external.agent);
  return `${title}'s own conversation is not rewound. It is told at its next prompt that the files changed.`;
}

function titleOf(agent: string): string {
  return isAgentName(agent) ? agentTitles[agent] : `"${agent}"`;
}
