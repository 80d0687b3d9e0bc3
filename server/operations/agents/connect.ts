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
import { outsideAgentOf } from "../../history/memory.ts";
import type { Thread } from "../../history/thread.ts";
import { type AgentName, agentNames, agentTitles } from "../../protocol/agents.ts";
import { Failure } from "../../protocol/errors.ts";
import { agentTitle, knownAgent } from "../../protocol/hosted-agents.ts";
import type { AgentInfo, SettingsChange } from "../../protocol/operations/agents.ts";
import { DAY_MS } from "../../protocol/phrases.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Warning } from "../../protocol/views.ts";
import { ifPresent, PRIVATE_DIRECTORY, PRIVATE_FILE, replaceDurably } from "../../store/durable.ts";
import { readHookFailure } from "../../store/hook-failure.ts";
import type { Context } from "../../workspace/context.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import {
  type AgentSettings,
  hasAnyHook,
  hasHooks,
  settingsOf,
  withHooks,
  withoutHooks,
} from "./hook-entries.ts";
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
  const { home, history } = context.workspace;
  const mcpCommand = settings.addMcpServer && [...settings.addMcpServer, launcherPath(home, "mcp")];
  return {
    ...change(request, settings, withHooks),
    next: settings.next,
    recording: history.present !== undefined,
    mcpCommand,
  };
}

export function disconnectAgent(context: Context, request: Parsed<"disconnectAgent">): SettingsChange {
  return change(request, settingsFor(context, request.agent), withoutHooks);
}

export function isConnected(context: Context, agent: AgentName): boolean {
  return infoOf(agent, settingsFor(context, agent)).connected;
}

function settingsFor({ workspace, client }: Context, agent: AgentName): AgentSettings {
  return settingsOf(agent, launcherPath(workspace.home, "hook"), client.access.env);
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
    const { text } = read(settings.file);
    if (hasHooks(text, settings)) return { ...info, connected: true };
    return hasAnyHook(text, settings)
      ? { ...info, connected: true, outdated: true }
      : { ...info, connected: false };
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

export function hookWarnings(context: Context): Warning[] {
  const { store, history } = context.workspace;
  const used = new Set(history.sessions.all().map(({ agent }) => agent));
  const outdated = agentNames
    .filter((agent) => used.has(agent) && infoOf(agent, settingsFor(context, agent)).outdated)
    .map((agent) => ({
      code: "hooks_outdated",
      message: `The hooks of ${agentTitle(agent)} miss some events, so a failed or stopped turn stays open.`,
      hint: `Connect it again: \`forkpoint connect ${agent}\`.`,
    }));
  const failure = readHookFailure(store.directory);
  if (!failure || Date.now() - failure.time > DAY_MS) return outdated;
  const { agent, message, hint } = failure;
  return [
    { code: "hook_failed", message: `A hook of ${agentTitle(agent)} failed. ${message}`, hint },
    ...outdated,
  ];
}

/** What a person has to know after going back into another agent's conversation. */
export function notRewoundNotice({ history }: Workspace): string | undefined {
  let home: Thread | undefined = history.current;
  while (home && !history.sessions.ofThread(home.id)) home = history.thread(home.parent);
  if (!home) return undefined;
  const outside = outsideAgentOf(history, history.current);
  if (!outside?.observed) return undefined;
  // A person's later edits on that thread are no part of the conversation.
  const latest = history.captures.findLast(({ thread, turn }) => thread === home.id && turn !== undefined);
  if (!latest || isAncestor(history, latest, history.present)) return undefined;
  const remedy = knownAgent(outside.name)
    ? " On a fork, `forkpoint resume` or Open in Terminal opens one that is."
    : "";
  return `${agentTitle(outside.name)}'s own conversation is not rewound. It is told at its next prompt that the files changed.${remedy}`;
}
