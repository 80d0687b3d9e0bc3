import * as z from "zod";
import type { InlineImage, ToolCall, ToolSchema } from "./conversation.ts";
import { efforts } from "./providers.ts";

/** A place to reach models, with the key that may be sent there and nowhere else. */
export const endpointSchema = z.object({
  /** Unset, it is the one that suits the address, and else Chat Completions. */
  api: z.enum(["chat", "responses", "anthropic", "editor"]).optional(),
  /** Empty for the editor's own models. */
  baseUrl: z.string().default(""),
  key: z.string().optional(),
  /** The model for a thread's first turn, unless it names one. */
  model: z.string().optional(),
  /** Whether to mark cache breakpoints. Unset, they are marked for Claude models. */
  cacheBreakpoints: z.boolean().optional(),
  /** The model's context window. Unset, the provider is asked. */
  contextTokens: z.number().int().positive().optional(),
  /** How long a response may stay silent before it is asked for again. */
  stallSeconds: z.number().positive().optional(),
});

const programSchema = z.object({
  command: z.string().min(1),
  args: z.array(z.string()).optional(),
  env: z.record(z.string(), z.string()).optional(),
});

export const addedAgentsSchema = z.record(z.string(), programSchema);

export const mcpServerSchema = z.union([
  programSchema,
  z.object({ url: z.string().min(1), headers: z.record(z.string(), z.string()).optional() }),
]);

/** What a client brings to each run. The host holds it in memory only. */
export const modelAccessSchema = z.object({
  /** The first is the default. */
  endpoints: z.array(endpointSchema).default([]),
  /** The environment of commands and MCP servers. The host takes the keys out of it. */
  env: z.record(z.string(), z.string()).default({}),
  /** Takes the place of `HTTP_PROXY` and `HTTPS_PROXY` in `env`, for the agent's own requests. */
  proxy: z.string().optional(),
  mcpServers: z.record(z.string(), mcpServerSchema).default({}),
  /** The absolute path of a JSON file with further MCP servers. */
  mcpFile: z.string().optional(),
  /** ACP agents that the user added, by name. */
  agents: addedAgentsSchema.optional(),
  /** The absolute path of a JSON file with further ones. */
  agentsFile: z.string().optional(),
  /** Patterns, as in `.gitignore`, for left-out files that scratch sandboxes get even if they are secret or large. */
  lend: z.array(z.string()).optional(),
  /** Why it brings no endpoint, when a setting is at fault. Only operations that need a model report it. */
  fault: z.string().optional(),
  /** The person's standing instructions, for a thread's first turn. */
  instructions: z.string().optional(),
  /** How hard a model is to reason. Unset, it is the model's own default. */
  effort: z.enum(efforts).optional(),
});

export type Endpoint = z.output<typeof endpointSchema>;
export type Effort = (typeof efforts)[number];
export type AddedAgent = z.output<typeof programSchema>;
export type McpServer = z.output<typeof mcpServerSchema>;
export type ModelAccess = z.output<typeof modelAccessSchema>;

/** What the host asks of the client that began a run. A client may serve any of them, or none. */
export interface ClientRequests {
  approve: { params: Question; result: Approval };
  /** Before a fetched thread's files first enter the folder or a sandbox. False refuses them. */
  admitFiles: { params: { message: string }; result: boolean };
  diagnostics: { params: { path?: string }; result: Diagnostic[] };
  editorModels: { params: Record<string, never>; result: ModelInfo[] };
  /** Its text streams back through the `editorText` operation, before the result. */
  editorAnswer: { params: EditorRequest; result: { text: string; calls: ToolCall[] } };
}

export interface Question {
  id: string;
  thread: string;
  /** The id of the tool call that waits for the answer. */
  call: string;
  /** Such as "Run this command?". */
  title: string;
  /** The command, address or path. It comes from the model, so show it as plain text. */
  subject: string;
  /** What "always allow" would add. Without any, that choice is not offered. */
  rules: ApprovalRule[];
  /** A hosted agent keeps its own rules. This is its wording for "always allow", if it offers that. */
  always?: string;
}

export type Approval = "allow" | "always" | "deny";

export const approvalRuleSchema = z.object({
  kind: z.enum(["command", "fetch", "mcp"]),
  /** A command's words, with ` *` at the end for any further arguments; an origin; or an MCP tool's name. */
  pattern: z.string().min(1),
});

export type ApprovalRule = z.output<typeof approvalRuleSchema>;

export interface Diagnostic {
  path: string;
  line: number;
  severity: "error" | "warning";
  message: string;
  source?: string;
}

export interface ModelInfo {
  id: string;
  name?: string;
  contextTokens?: number;
  /** Whether it sees images. Missing where the provider does not say. */
  images?: boolean;
}

/** A request to one of the editor's models, which have no system role. */
export interface EditorRequest {
  /** Names this request in `editorText`. */
  id: string;
  model: string;
  messages: EditorMessage[];
  tools: ToolSchema[];
}

export type EditorMessage =
  | { role: "user"; text: string; images?: InlineImage[] }
  | { role: "assistant"; text: string; calls: ToolCall[] }
  | { role: "tool"; call: string; text: string };
