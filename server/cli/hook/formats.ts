/** The five formats differ in little but their names for things, so one reader knows them all. */
import { resolve } from "node:path";
import type { AgentEvent } from "../../client/agent-events.ts";
import type { AgentName } from "../../protocol/agents.ts";
import { Failure } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import { decodedObject, objectOf, type Payload, textOf, textsOf } from "./payload.ts";

/** Undefined for a kind of event that says nothing about a turn. */
export function eventOf(named: AgentName, payload: Payload): AgentEvent | undefined {
  const name = textOf(payload, "hook_event_name", "hookEventName") ?? copilotEventOf(payload);
  const phase = phases.get(name.toLowerCase());
  if (!phase) return undefined;
  const conversation = textOf(payload, "conversation_id", "session_id", "sessionId");
  if (!conversation) {
    throw new Failure("invalid_argument", `The ${name} event names no conversation.`, "Update the agent.");
  }
  const said = phase === "prompt" ? ["prompt"] : ["last_assistant_message", "prompt_response", "text"];
  const text = textOf(payload, ...said)?.slice(0, limits.prompt);
  const isReport = phase === "prompt" && text?.trimStart().startsWith("<task-notification>");
  const subagent = textOf(payload, "agent_id") !== undefined || isReport;
  return {
    agent: senderOf(payload) ?? named,
    phase,
    conversation,
    // A subagent's turn and model are its own.
    turn: subagent ? undefined : textOf(payload, "generation_id", "turn_id", "prompt_id"),
    model: subagent ? undefined : textOf(payload, "model")?.slice(0, limits.name),
    text,
    subagent: subagent || undefined,
    waiting: hasRunningSubagents(payload) || undefined,
    transcript: textOf(payload, "transcript_path")?.slice(0, limits.path),
    tool: phase === "tool" ? toolOf(name, payload) : undefined,
    status: endings.get(textOf(payload, "status") ?? name),
  };
}

/** A command in the background does not count: a dev server would keep the turn open for good. */
function hasRunningSubagents({ background_tasks: tasks }: Payload): boolean {
  return (
    Array.isArray(tasks) &&
    tasks.map(objectOf).some((task) => ["subagent", "workflow"].includes(textOf(task, "type") ?? ""))
  );
}

/** The folders that the agent works in. */
export function foldersOf(payload: Payload): string[] {
  // On Windows, Cursor writes a root as `/c:/…`.
  const roots = textsOf(payload.workspace_roots).map((root) => root.replace(/^\/(?=[a-z]:)/i, ""));
  return roots.length > 0 ? roots : [textOf(payload, "cwd") ?? "."];
}

/** The JSON that hands `context` to the agent's model. */
export function replyOf(
  { agent, phase }: AgentEvent,
  payload: Payload,
  context: string | undefined,
): object | undefined {
  if (agent === "cursor" && phase === "prompt") return { continue: true, additional_context: context };
  if (!context) return undefined;
  if (agent === "cursor") return { additional_context: context };
  const hookEventName = textOf(payload, "hook_event_name", "hookEventName");
  const wrapped = hookEventName && { hookSpecificOutput: { hookEventName, additionalContext: context } };
  // Copilot's CLI reads the bare field, and its editor the wrapped one.
  return agent === "copilot" || !wrapped ? { additionalContext: context, ...wrapped } : wrapped;
}

const phases = new Map(
  Object.entries({
    prompt: ["UserPromptSubmit", "BeforeAgent", "userPromptSubmitted", "beforeSubmitPrompt"],
    tool: ["PostToolUse", "PostToolUseFailure", "AfterTool"],
    answer: ["afterAgentResponse"],
    end: ["Stop", "StopFailure", "Interrupt", "AfterAgent", "agentStop"],
    exit: ["SessionEnd"],
  }).flatMap(([phase, names]) => names.map((name) => [name.toLowerCase(), phase as AgentEvent["phase"]])),
);

/** By Cursor's status, or else by the event's name. */
const endings = new Map<string, AgentEvent["status"]>([
  ["aborted", "cancelled"],
  ["Interrupt", "cancelled"],
  ["error", "failed"],
  ["StopFailure", "failed"],
]);

/** Cursor and VS Code also run the hooks in Claude Code's settings, with events of their own. */
function senderOf(payload: Payload): AgentName | undefined {
  if ("cursor_version" in payload || "conversation_id" in payload) return "cursor";
  const isCopilot =
    "sessionId" in payload || /github\.copilot/i.test(textOf(payload, "transcript_path") ?? "");
  return isCopilot ? "copilot" : undefined;
}

/** Copilot's events do not say which they are. */
function copilotEventOf(payload: Payload): string {
  const has = (...fields: string[]): boolean => fields.some((field) => field in payload);
  if (has("toolName")) return has("error") ? "PostToolUseFailure" : "postToolUse";
  if (has("source", "error", "trigger", "agentName", "transformedPrompt")) return "other";
  if (has("prompt")) return "userPromptSubmitted";
  return has("reason") && !has("stopReason") ? "sessionEnd" : "agentStop";
}

/** Neither what a tool wrote nor what it read is taken, since that can be a file which captures leave out. */
function toolOf(event: string, payload: Payload): AgentEvent["tool"] {
  const given = payload.tool_input ?? payload.toolArgs;
  const input = decodedObject(given);
  const command =
    textOf(input, "command", "cmd", "input", "patch") ?? (typeof given === "string" && !input ? given : "");
  const patched = Array.from(command.matchAll(PATCHED_FILE), ([, path = ""]) => path);
  const named = textOf(
    input,
    "file_path",
    "filePath",
    "absolute_path",
    "notebook_path",
    "target_file",
    "path",
  );
  const paths = [...(named ? [named] : []), ...textsOf(input?.files), ...patched];
  const cwd = textOf(payload, "cwd") ?? foldersOf(payload)[0] ?? ".";
  const subject = paths.length > 0 ? undefined : command || textOf(input, "pattern", "query", "url");
  return {
    id: textOf(payload, "tool_use_id"),
    name: (textOf(payload, "tool_name", "toolName") ?? "tool").slice(0, limits.name),
    failed: /failure$/i.test(event) || Boolean(objectOf(payload.tool_response)?.error),
    subject: subject?.split(/\r?\n/, 1)[0]?.slice(0, limits.label),
    paths: paths.map((path) => resolve(cwd, path)).filter(({ length }) => length <= limits.path),
  };
}

/** A header in the patches of Codex and Copilot. */
const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;
