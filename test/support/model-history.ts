import type { HistoryMessage } from "./model.ts";

/** Why the strictest providers would refuse this history, if they would. */
export function chatFault(messages: HistoryMessage[], tools?: unknown[]): string | undefined {
  if (tools?.length === 0) return "tools is empty.";
  const ids = new Set<string>();
  let open: string[] = [];
  let previous = "system";
  for (const [index, { role, content, tool_calls, tool_call_id }] of messages.entries()) {
    const at = `Message ${index} (${role})`;
    if (role === "tool") {
      if (!open.includes(tool_call_id ?? "")) return `${at} answers no open tool call.`;
      open = open.filter((id) => id !== tool_call_id);
    } else if (open.length > 0) return `${at} comes before the results of ${open.join(", ")}.`;
    if (role === "system" && index > 0) return `${at} is not first.`;
    if (role === "assistant" && previous !== "user" && previous !== "tool")
      return `${at} follows ${previous}.`;
    if (!content?.length && !tool_calls) return `${at} is empty.`;
    if (typeof content === "string" && /\p{Surrogate}/u.test(content)) return `${at} has half a character.`;
    if (tool_calls?.length === 0) return `${at} has an empty tool_calls.`;
    for (const { id, function: called } of tool_calls ?? []) {
      if (!id || ids.has(id)) return `${at} has a missing or repeated call id.`;
      if (!/^[\w-]{1,64}$/.test(called.name)) return `${at} calls a tool with a bad name.`;
      if (!isJsonObject(called.arguments)) return `${at} has arguments that are no JSON object.`;
      ids.add(id);
      open.push(id);
    }
    previous = role;
  }
  if (open.length > 0) return `The calls ${open.join(", ")} have no result.`;
  return previous === "user" || previous === "tool" ? undefined : "The last message asks nothing.";
}

/** The items of a Responses request as Chat Completions messages, so that one check serves both. */
export function fromResponsesInput(input: Record<string, string>[]): HistoryMessage[] {
  const messages: HistoryMessage[] = [];
  for (const {
    type,
    role = "",
    content = "",
    call_id = "",
    name = "",
    output = "",
    arguments: args = "",
  } of input) {
    if (type === "function_call") {
      if (messages.at(-1)?.role !== "assistant") messages.push({ role: "assistant", content: "" });
      const answer = messages.at(-1) as HistoryMessage;
      (answer.tool_calls ??= []).push({ id: call_id, function: { name, arguments: args } });
    } else if (type === "function_call_output") {
      messages.push({ role: "tool", tool_call_id: call_id, content: output });
    } else if (type !== "reasoning") messages.push({ role, content });
  }
  return messages;
}

function isJsonObject(text: string) {
  try {
    return JSON.parse(text).constructor === Object;
  } catch {
    return false;
  }
}
