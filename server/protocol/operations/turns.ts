import * as z from "zod";
import { type ApprovalRule, approvalRuleSchema, endpointSchema, type ModelInfo } from "../caller.ts";
import type { StubReport } from "../comparison.ts";
import type { Provider } from "../conversation.ts";
import type { AgentOptions, Memory } from "../hosted-agents.ts";
import { imageTypes, limits } from "../limits.ts";
import type { NoteInfo } from "../notes.ts";
import { answers, operation } from "../operation.ts";
import {
  agentParam,
  chatOnlyParam,
  gitParam,
  modelParam,
  parentParam,
  pathParam,
  promptParam,
  targetParam,
  threadParam,
} from "../params.ts";
import type { Usage } from "../records.ts";
import type { FileChange } from "../snapshot.ts";
import type { Alternatives, TurnView } from "../turn-view.ts";
import type { Arrival } from "../views.ts";
import type { Forked } from "./threads.ts";

const MAX_FILES = 100;

const promptParams = {
  prompt: promptParam.describe("what to ask; @PATH sends a file along"),
  files: z.array(pathParam).max(MAX_FILES).describe("a file to send along").optional(),
  selection: z
    .object({
      path: pathParam,
      startLine: z.number().int().positive(),
      endLine: z.number().int().positive(),
      text: z.string().max(limits.prompt),
    })
    .describe("selected text to send along")
    .optional(),
  images: z
    .array(
      z.object({ type: z.enum(imageTypes), base64: z.base64().max(Math.ceil(limits.imageBytes / 3) * 4) }),
    )
    .max(limits.images)
    .describe("images to send along")
    .optional(),
};

const runParams = {
  agent: agentParam.optional(),
  options: z
    .record(z.string().max(limits.name), z.string().max(limits.name))
    .describe('values for a hosted agent\'s options, such as {"mode": "plan"}')
    .optional(),
  model: modelParam
    .describe("the model; Forkpoint's own agent keeps that of a thread's first turn")
    .optional(),
  approve: z.boolean().describe("say yes to every question of this run").optional(),
  request: z
    .string()
    .max(limits.name)
    .describe("an id of yours, which comes back in the turn's `started` event")
    .optional(),
};

const branchParams = {
  turn: z.string().min(1).describe("a turn's id or its capture; by default, the last turn").optional(),
  thread: threadParam.describe("the thread to branch from; by default, the current one").optional(),
  chatOnly: chatOnlyParam.optional(),
  git: gitParam.optional(),
};

const otherModel = { model: modelParam.describe("another model").optional() };
const promptFlags = { files: "--file", selection: null, images: null };
const endpointParam = endpointSchema.describe("an endpoint; by default, the caller's first").optional();

export const turnOperations = {
  run: operation({
    summary: "Send a prompt to the agent, and wait for its turn to end.",
    effect: "rewrites",
    params: { ...promptParams, thread: threadParam.optional(), ...runParams },
    value: answers<TurnResult>(),
    cli: { verb: "run", arguments: ["prompt"], flags: promptFlags },
  }),
  cancel: operation({
    summary: "Stop a thread's running turn. What it did so far is captured.",
    effect: "adds",
    params: { thread: threadParam.optional() },
    value: answers<{ cancelled: boolean }>(),
    cli: { verb: "cancel", arguments: ["thread"] },
  }),
  retry: operation({
    summary: "Take up a thread's last turn where it failed or was stopped.",
    effect: "rewrites",
    params: { thread: threadParam.optional(), ...runParams },
    value: answers<TurnResult>(),
    cli: { verb: "retry", arguments: ["thread"] },
  }),
  rewind: operation({
    summary: "Go back to before a turn, on an alternative of it, and get its prompt back.",
    effect: "rewrites",
    params: branchParams,
    value: answers<Forked & Pick<TurnView, "prompt" | "attachments">>(),
    cli: { verb: "rewind", arguments: ["turn"] },
  }),
  edit: operation({
    summary:
      "Send another prompt in a turn's place, as an alternative of it. Its attachments stay unless others are given.",
    effect: "rewrites",
    params: { ...promptParams, ...branchParams, ...runParams, ...otherModel },
    value: answers<TurnResult>(),
    cli: { verb: "edit", arguments: ["prompt"], flags: promptFlags },
  }),
  regenerate: operation({
    summary: "Have a turn's prompt answered again, as an alternative of it.",
    effect: "rewrites",
    params: { ...branchParams, ...runParams, ...otherModel },
    value: answers<TurnResult>(),
    cli: { verb: "regenerate", arguments: ["turn"] },
  }),
  conversation: operation({
    summary: "Show the conversation of a thread, or as it was at a capture.",
    effect: "reads",
    params: {
      target: targetParam.describe("a thread or a capture; by default, where the folder is").optional(),
      parent: parentParam.optional(),
      from: z
        .number()
        .int()
        .describe("the first turn to show, from 0; a negative one counts from the end")
        .optional(),
    },
    value: answers<Conversation>(),
    cli: { verb: "chat", arguments: ["target"] },
    mcp: true,
  }),
  models: operation({
    summary: "List the models of an endpoint.",
    effect: "reads",
    params: { endpoint: endpointParam },
    value: answers<ModelInfo[]>(),
    cli: { verb: "models", flags: { endpoint: null } },
  }),
  agentOptions: operation({
    summary: "List a hosted agent's models, modes and slash commands.",
    effect: "reads",
    params: {
      agent: agentParam.describe("the agent; by default, the thread's").optional(),
      thread: threadParam.describe("the thread whose values to show; by default, the current one").optional(),
      start: z.boolean().describe("start the agent to ask it, if it has not said yet").default(true),
    },
    value: answers<AgentOptions>(),
    cli: { verb: "options", arguments: ["agent"], flags: { start: null } },
  }),

  resume: operation({
    summary: "Go to a thread, and open its outside agent's own terminal interface on its conversation.",
    effect: "rewrites",
    params: { thread: threadParam.optional(), git: gitParam.optional() },
    value: answers<Resumed>(),
    cli: { verb: "resume", arguments: ["thread"] },
  }),

  checkModel: operation({
    summary: "Check the endpoint, the key and the model with a tool call, and report the context window.",
    effect: "reads",
    params: {
      endpoint: endpointParam,
      model: modelParam.describe("the model; by default, the endpoint's").optional(),
    },
    value: answers<ModelCheck>(),
    cli: { verb: "check-model", arguments: ["model"], flags: { endpoint: null } },
  }),
  approvalRules: operation({
    summary: "List what the agent may always do in this folder without asking.",
    effect: "reads",
    params: {},
    value: answers<ApprovalRule[]>(),
    cli: { verb: "allow list" },
  }),
  addApprovalRule: operation({
    summary: "Always allow a command (`npm test *`), an origin to fetch from, or an MCP tool.",
    effect: "adds",
    params: approvalRuleSchema.shape,
    value: answers<ApprovalRule[]>(),
    cli: { verb: "allow add", arguments: ["kind", "pattern"] },
  }),
  removeApprovalRule: operation({
    summary: "Have the agent ask again for something that was always allowed.",
    effect: "adds",
    params: approvalRuleSchema.shape,
    value: answers<ApprovalRule[]>(),
    cli: { verb: "allow remove", arguments: ["kind", "pattern"] },
  }),
  adoptTurns: operation({
    summary: "Offer to answer for any turn whose own window has gone, as after a reload.",
    effect: "reads",
    params: {},
    value: answers<null>(),
  }),
  editorText: operation({
    summary: "Pass on a piece of the answer that one of the editor's models is giving.",
    effect: "reads",
    params: { request: z.string(), delta: z.string() },
    value: answers<null>(),
  }),
};

/** A turn that did not fail. */
export interface TurnResult {
  status: "completed" | "cancelled";
  /** The name of the thread that it ran on. */
  thread: string;
  turn: string;
  capture: string;
  /** Its last answer. */
  text: string;
  usage: Usage;
  /** How its files differ from those that it started with. */
  changes: FileChange[];
  /** The constraint notes on code that it changed. */
  constraints?: NoteInfo[];
  /** On a stub thread: the recorded results that were used, and those that are left. */
  stubs?: StubReport;
  /** With an outside agent, on a fork's first turn and wherever it had to be briefed. */
  memory?: Memory;
}

export interface ModelCheck extends Pick<ModelInfo, "contextTokens" | "images"> {
  provider: Provider;
  model: string;
  /** Of its first answer. */
  durationMs: number;
  /** It called the tool that it was asked to, and the provider took the result. */
  callsTools: boolean;
  warnings: string[];
}

export interface Resumed extends Arrival {
  agent: string;
  /** The program and its arguments, to run in the folder. */
  command: string[];
  /** Where that program is, if it was found. */
  program?: string;
  memory: Memory;
}

export interface Conversation {
  /** The id of the thread that it is seen from. */
  thread: string;
  name: string;
  /** The capture that it goes up to; null before the first. */
  capture: string | null;
  /** It stops short of the thread's tip, so a prompt here needs a fork. */
  earlier: boolean;
  /** Oldest first, inherited ones included. */
  turns: TurnView[];
  /** How many earlier turns `from` left out. */
  omitted: number;
  /** Of all its turns, omitted ones too. */
  usage: Usage;
  /** Who answers here. Missing until a model is chosen. */
  agent?: AgentIdentity;
  /** The outside agent that has this conversation, if one does. */
  outside?: OutsideAgent;
  /** On a rewound thread that has no turn of its own yet: the versions of the turn that it went back before. */
  rewound?: Alternatives;
}

export interface OutsideAgent {
  name: string;
  /** Only hooks have recorded it, so a prompt reaches it only if `agent` is given. */
  observed: boolean;
  /** Any other agent needs a fork. */
  pinned: boolean;
}

export interface AgentIdentity {
  model: string;
  provider?: Provider;
  instructions?: string;
  /** A model has answered on this thread, so any other needs a fork. */
  pinned: boolean;
}

/** What each operation that runs a turn may say of its agent. */
export type RunOptions = z.output<z.ZodObject<typeof runParams>>;
