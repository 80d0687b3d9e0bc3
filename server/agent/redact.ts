import type { AnswerBody, FileUse, MessageContent, ToolCall } from "../protocol/conversation.ts";
import { pathArgument } from "./tool-call.ts";

const PURGED_FILE = "[Purged: this held the contents of a file that was erased from the history.]";

/**
 * The message without what it read from or wrote to the purged paths, or undefined if it holds nothing of them.
 * `covers` is given each path as the model spelled it, which may be absolute.
 */
export function withoutPaths(
  content: MessageContent,
  covers: (path: string) => boolean,
): MessageContent | undefined {
  const quotes = (files: FileUse[] = []): boolean => files.some(({ path }) => covers(path));
  const pathOf = (call: ToolCall): string | undefined => {
    const path = pathArgument(call);
    return path !== undefined && covers(path) ? path : undefined;
  };
  const emptied = (call: ToolCall): ToolCall => ({
    ...call,
    arguments: JSON.stringify({ path: pathOf(call) }),
  });
  const { kind, body } = content;
  switch (kind) {
    case "prompt": {
      const images = body.images?.filter(({ path }) => path === undefined || !covers(path));
      if (!quotes(body.attachments) && images?.length === body.images?.length) return undefined;
      const attachments = body.attachments?.map((each) =>
        covers(each.path) ? { path: each.path, lines: each.lines, text: PURGED_FILE } : each,
      );
      return { kind, body: { ...body, attachments, images } };
    }
    case "answer":
      if (!body.calls.some(pathOf)) return undefined;
      return {
        kind,
        body: withCalls(
          body,
          body.calls.map((call) => (pathOf(call) ? emptied(call) : call)),
        ),
      };
    case "tool": {
      if (!quotes(body.files) && !pathOf(body.call)) return undefined;
      // A hash of a short secret would give it away.
      const files = body.files?.map((use) => (covers(use.path) ? { path: use.path } : use));
      return {
        kind,
        body: { ...body, call: emptied(body.call), output: PURGED_FILE, images: undefined, files },
      };
    }
    case "notice":
      return quotes(body.files) ? { kind, body: { topic: body.topic, text: PURGED_FILE } } : undefined;
    case "configuration":
    case "summary":
      return undefined;
  }
}

/** The reasoning that led to a write tends to quote it, so that goes too. */
function withCalls({ text, cut }: AnswerBody, calls: ToolCall[]): AnswerBody {
  return { text, calls, cut };
}
