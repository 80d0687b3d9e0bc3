/** The built-in agent's tools: their schemas, and the running of one call. */
import type { ToolCall, ToolResult, ToolSchema } from "../../protocol/conversation.ts";
import { Failure, messageOf } from "../../protocol/errors.ts";
import { roomFor } from "../context-window.ts";
import { shorten } from "../shorten.ts";
import { parseArguments } from "../tool-call.ts";
import { addNote } from "./add-note.ts";
import { deleteFile } from "./delete-file.ts";
import { editFile } from "./edit-file.ts";
import { fetchUrl } from "./fetch-url.ts";
import { forkThread } from "./fork-thread.ts";
import { getDiagnostics } from "./get-diagnostics.ts";
import { listFiles } from "./list-files.ts";
import { callMcpTool } from "./mcp-tool.ts";
import { readFile } from "./read-file.ts";
import { runCommand } from "./run-command.ts";
import { searchFiles } from "./search-files.ts";
import { searchHistory } from "./search-history.ts";
import { searchKnowledge } from "./search-knowledge.ts";
import { type ToolContext, ToolError } from "./tool.ts";
import { writeFile } from "./write-file.ts";

/** Old threads name the tools that they pinned, so one may be added here but never removed. */
const tools = [
  readFile,
  listFiles,
  searchFiles,
  writeFile,
  editFile,
  deleteFile,
  runCommand,
  fetchUrl,
  getDiagnostics,
  addNote,
  searchKnowledge,
  searchHistory,
  forkThread,
];

const MAX_OUTPUT = 50_000;

export const notRun: ToolResult = { status: "cancelled", output: "Not run: the turn was cancelled first." };

export function builtInSchemas(): ToolSchema[] {
  return tools.map((tool) => tool.schema());
}

export function onlyReads({ name }: ToolCall): boolean {
  return [readFile, listFiles, searchFiles].some((tool) => tool.name === name);
}

export function mayWriteFiles({ name }: ToolCall): boolean {
  return [writeFile, editFile, deleteFile, runCommand].some((tool) => tool.name === name);
}

/** Gives a call its one capped result, whatever happens. `fatal` is a failure that also ends the turn. */
export async function runTool(
  pinned: ToolSchema[],
  context: ToolContext,
): Promise<{ result: ToolResult; fatal?: Failure }> {
  try {
    return { result: capped(await dispatch(pinned, context), context) };
  } catch (error) {
    const result = capped(resultOf(error, context), context);
    return error instanceof Failure && error.code === "unmatched_external_op"
      ? { result, fatal: error }
      : { result };
  }
}

function dispatch(pinned: ToolSchema[], context: ToolContext): Promise<ToolResult> {
  const { call } = context;
  if (!pinned.some(({ name }) => name === call.name)) {
    const names = pinned.map(({ name }) => name).join(", ");
    throw new ToolError("failed", `There is no tool named "${call.name}". The tools are: ${names}.`);
  }
  const args = parseArguments(call);
  if (!args) {
    const advice = "If they were cut off by your output limit, do the work in smaller calls.";
    throw new ToolError("failed", `Not run: the arguments are not a complete JSON object. ${advice}`);
  }
  return tools.find(({ name }) => name === call.name)?.run(args, context) ?? callMcpTool(args, context);
}

function resultOf(error: unknown, { signal, sandbox }: ToolContext): ToolResult {
  if (error instanceof ToolError) return { status: error.status, output: error.message, ...error.details };
  if (signal.aborted) return { status: "cancelled", output: "Cancelled by the user before it finished." };
  const hint = error instanceof Failure && error.hint ? ` ${error.hint}` : "";
  return { status: "failed", output: messageOf(error).replaceAll(sandbox.root, ".") + hint };
}

/** A tool that keeps to its room adds a marker, and notes, which must not cost it the middle of its text. */
function capped(result: ToolResult, { sandbox, facts }: ToolContext): ToolResult {
  const room = Math.min(MAX_OUTPUT, roomFor(facts) * 1.25);
  return result.stub ? result : { ...result, output: shorten(sandbox.hide(result.output), Math.floor(room)) };
}
