import { randomBytes } from "node:crypto";
import type { Message, ToolBody, ToolCall } from "../protocol/conversation.ts";
import { parseObject } from "../protocol/json.ts";
import type { ToolItem } from "../protocol/turn-view.ts";

/** Undefined unless the arguments are a JSON object. */
export function parseArguments(call: Pick<ToolCall, "arguments">): Record<string, unknown> | undefined {
  return parseObject(call.arguments.trim() || "{}");
}

/** The file that a call names, under either name that models give that parameter. */
export function pathArgument(call: ToolCall): string | undefined {
  const args = parseArguments(call);
  const path = args?.path ?? args?.file_path;
  return typeof path === "string" ? path : undefined;
}

/** Some providers send no id, and some the same one in every answer. */
export function withUniqueIds(calls: ToolCall[], earlier: readonly Message[]): ToolCall[] {
  const taken = new Set(
    earlier.flatMap((each) => (each.kind === "answer" ? each.body.calls.map(({ id }) => id) : [])),
  );
  return calls.map((call) => {
    // Nine letters and digits is the one form that every provider accepts.
    const id = call.id === "" || taken.has(call.id) ? `c${randomBytes(4).toString("hex")}` : call.id;
    taken.add(id);
    return { ...call, id };
  });
}

/** A call as the chat shows it: running, until it has a result. */
export function toolItem(call: ToolCall, result?: Omit<ToolBody, "call">): ToolItem {
  const args = parseArguments(call) ?? {};
  const subject = ["command", "url", "query", "pattern", "path", "file_path", "name", "title"]
    .map((key) => args[key])
    .find((value) => typeof value === "string");
  return {
    kind: "tool",
    ...call,
    subject: subject ?? "",
    status: result?.status ?? "running",
    output: result?.output ?? "",
    ...(result?.action && { action: result.action }),
    ...(result?.stub !== undefined && { stubbed: true }),
  };
}

/** The words of a command, any of which may name a file. */
export function wordsOf(command: string): string[] {
  return command
    .split(/[\s"';|&<>()=]+/)
    .filter(Boolean)
    .map((word) => word.replace(/^\.\//, ""));
}
