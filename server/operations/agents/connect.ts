import { isUtf8 } from "node:buffer";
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
import { type AgentName, agentNames, agentTitles } from "../../protocol/agents.ts";
import { Failure } from "../../protocol/errors.ts";
import type { AgentInfo, SettingsChange } from "../../protocol/operations/agents.ts";
import type { Parsed } from "../../protocol/table.ts";
import { PRIVATE_DIRECTORY, PRIVATE_FILE, replaceDurably } from "../../store/durable.ts";
import { ifPresent } from "../../store/optional.ts";
import type { Context } from "../../workspace/context.ts";
import { type AgentSettings, settingsOf } from "./agent-settings.ts";
import { hasHooks, withHooks, withoutHooks } from "./hook-entries.ts";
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
  const { text: before, encoding } = read(file);
  const after = edit(before, settings);
  const written = yes && after !== before;
  if (written) write(file, after === null ? null : Buffer.from(after, encoding));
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

/** Latin-1 gives back every byte of a file that is not UTF-8. */
function read(file: string): { text: string | null; encoding: BufferEncoding } {
  const bytes = ifPresent(() => readFileSync(file));
  if (bytes?.includes(0)) {
    throw new Failure(
      "invalid_argument",
      `${file} is not UTF-8, so it was left as it is.`,
      "Save it as UTF-8.",
    );
  }
  const encoding = !bytes || isUtf8(bytes) ? "utf8" : "latin1";
  return { text: bytes?.toString(encoding) ?? null, encoding };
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
