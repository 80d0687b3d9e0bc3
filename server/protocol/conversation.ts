import type { MessageKind, MessageRecord } from "./records.ts";
import type { ObjectId } from "./snapshot.ts";

/**
 * The JSON body of each kind of message. These shapes are the store format: a field may be added, never
 * changed or removed. A body holds the exact text that the model was sent, so it is never rendered again.
 */
export interface MessageBodies {
  configuration: Configuration;
  prompt: PromptBody;
  answer: AnswerBody;
  tool: ToolBody;
  notice: NoticeBody;
  summary: SummaryBody;
}

/** A body with its kind. */
export type MessageContent = {
  [Kind in MessageKind]: { kind: Kind; body: MessageBodies[Kind] };
}[MessageKind];

/** A message of the log, with its body read. */
export type Message = MessageContent & Pick<MessageRecord, "id" | "thread" | "turn" | "usage">;

/** What a thread's first turn pins. The latest one on a thread's line is in force. */
export interface Configuration {
  provider: Provider;
  model: string;
  /** The person's own instructions, which `system` includes. */
  instructions?: string;
  system: string;
  tools: ToolSchema[];
  /** Shared by a family of threads, so that the provider routes them to one prompt cache. */
  cacheKey: string;
}

/** Where a model is served. It never holds a key. */
export interface Provider {
  /** Chat Completions, the Responses API, Anthropic's Messages API, or the editor's own models. */
  api: "chat" | "responses" | "anthropic" | "editor";
  /** Responses: the provider is to store nothing, so each request holds the whole conversation. */
  stateless?: boolean;
  /** Without a trailing slash; empty for the editor. */
  baseUrl: string;
  /** The endpoint caches only up to the places that a request marks. */
  cacheBreakpoints?: boolean;
}

export interface ToolSchema {
  name: string;
  description: string;
  /** A JSON Schema. */
  parameters: Record<string, unknown>;
}

export interface PromptBody {
  text: string;
  attachments?: Attachment[];
  images?: Image[];
  /** It takes up the turn before, whose prompt the model already has. */
  retry?: boolean;
}

export interface Image {
  /** A blob with its bytes. */
  id: ObjectId;
  /** Such as `image/png`. */
  type: string;
  /** The file that it came from. A pasted image has none. */
  path?: string;
}

/** An image on its way to a model. */
export interface InlineImage {
  type: string;
  base64: string;
}

/** A mentioned file or a selection, as it was when the prompt was sent. */
export interface Attachment extends FileUse {
  /** Set for a selection. */
  lines?: { start: number; end: number };
  /** What the model is sent after the prompt. */
  text: string;
}

/** One response of the model. Another agent's answer has only `text` and no calls. */
export interface AnswerBody {
  text: string;
  calls: ToolCall[];
  /** The model's reasoning as people may read it. */
  reasoning?: string;
  /** What only the provider and the model that gave this answer may be sent again. */
  native?: NativeAnswer;
  /** Why it stopped early: the model's output limit, or a cancel or a broken stream. */
  cut?: "length" | "interrupted";
  context?: ContextUse;
}

/** How full the model's context is, in tokens. */
export interface ContextUse {
  /** As the provider counted them, or else as estimated. */
  used: number;
  window?: number;
}

export interface NativeAnswer {
  /** The API, base URL and model that it belongs to. */
  origin: string;
  /** Chat Completions: fields of the assistant message, such as `reasoning_content`. */
  fields?: Record<string, unknown>;
  /** Chat Completions: further fields of each tool call, in order. */
  callFields?: Record<string, unknown>[];
  /** Responses: the id that a later request can continue from. */
  responseId?: string;
  /** Responses: the reasoning items, for when the whole history has to be sent. */
  items?: Record<string, unknown>[];
  /** Messages and stateless Responses: the parts of the answer in order. One for a call only marks its place. */
  blocks?: Record<string, unknown>[];
  /** What the provider refused of the earlier messages, so that this answer was given without it. */
  without?: ("reasoning" | "images")[];
}

export interface ToolCall {
  /** Unique along a thread's line. */
  id: string;
  name: string;
  /** JSON text, as the model wrote it. */
  arguments: string;
}

/** A tool call with its result. */
export interface ToolBody extends ToolResult {
  call: ToolCall;
  /** What kind of thing a hosted agent's tool does. The `output` of an edit is its diff. */
  action?: ToolAction;
}

export type ToolAction =
  "read" | "edit" | "delete" | "move" | "search" | "execute" | "think" | "fetch" | "plan" | "other";

export interface ToolResult {
  status: ToolStatus;
  /** What the model is told. */
  output: string;
  /** What it is shown after that. */
  images?: Image[];
  /** The files that the call wrote or that `output` quotes. */
  files?: FileUse[];
  /** It was an external operation that took place, so a stub fork can replay it. */
  external?: boolean;
  /** The recorded tool message that answered it, in a stub fork. */
  stub?: string;
  /** The note revisions that `output` shows. */
  notes?: string[];
}

/** `interrupted`: the host died, so whether the call ran is not known. */
export type ToolStatus = "ok" | "failed" | "refused" | "cancelled" | "interrupted";

export interface FileUse {
  path: string;
  /** A hash of the bytes that the model now knows the file to have; null once it deleted the file. */
  version?: string | null;
  /** Set when the model was shown only these of the file's `total` lines. */
  part?: { start: number; end: number; total: number };
}

/** Something that Forkpoint told the model. */
export interface NoticeBody {
  /**
   * Files changed under it, or the project's `AGENTS.md` or some notes are new to it.
   * Two are for the person alone: `memory` says why an outside agent was briefed, and `warning` what the turn does without.
   */
  topic: "files" | "instructions" | "notes" | "memory" | "warning";
  text: string;
  /** The files that `text` quotes. */
  files?: FileUse[];
  /** The note revisions that `text` shows. */
  notes?: string[];
}

export function isForPerson(topic: NoticeBody["topic"]): topic is "memory" | "warning" {
  return topic === "memory" || topic === "warning";
}

/** From here on it stands in for the earlier messages, which stay in the log. */
export interface SummaryBody {
  text: string;
  /** The first earlier message that is still sent whole. */
  keepFrom?: string;
}
