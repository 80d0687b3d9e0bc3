import type { Socket } from "node:net";
import type { Readable, Writable } from "node:stream";
import { ErrorCodes, Message } from "vscode-jsonrpc/node";
import type { Caller } from "../protocol/connection.ts";
import { type ErrorValue, toResult } from "../protocol/errors.ts";
import { frame, readFrames } from "../protocol/framing.ts";
import { hostMethods, methodOf } from "../protocol/methods.ts";
import { accessFrom } from "./access.ts";
import { attach } from "./attach.ts";

export interface Pipes {
  input: Readable;
  output: Writable;
  env: NodeJS.ProcessEnv;
}

/** Passes LSP between a pair of streams and the folder's host. Resolves with why it ended, if that was a failure. */
export async function relay(folder: string, pipes: Pipes): Promise<ErrorValue | undefined> {
  const attached = await toResult(() => attach(folder, pipes.env));
  return attached.ok ? pass(attached.value, pipes) : refuse(attached.error, pipes);
}

async function pass(socket: Socket, pipes: Pipes): Promise<ErrorValue | undefined> {
  const unanswered = new Set<unknown>();
  let ending: { failure?: ErrorValue } | undefined;
  const leaveIfDone = (): void => {
    if (ending && unanswered.size === 0) socket.end();
  };
  readFrames(socket, {
    onMessage(message: Message) {
      if (Message.isResponse(message)) unanswered.delete(message.id);
      pipes.output.write(frame(message));
      leaveIfDone();
    },
    onFault: () => socket.destroy(),
  });
  void readClient(pipes, (message) => {
    if (Message.isRequest(message)) unanswered.add(message.id);
    socket.write(frame(withAccess(message, pipes.env)));
  }).then((failure) => {
    ending = { failure };
    leaveIfDone();
  });
  await new Promise((resolve) => socket.once("close", resolve));
  if (ending && unanswered.size === 0) return ending.failure;
  return { code: "host_unavailable", message: "Forkpoint's host ended.", hint: "Start this command again." };
}

/** A workspace that cannot be opened still speaks the protocol, and every operation answers with the reason. */
async function refuse(error: ErrorValue, pipes: Pipes): Promise<ErrorValue> {
  const answerTo = (method: string): object => {
    if (method === "initialize") return { result: { capabilities: {} } };
    if (method === "shutdown") return { result: null };
    if (method.startsWith(methodOf(""))) return { result: { ok: false, error } };
    return { error: { code: ErrorCodes.MethodNotFound, message: error.message } };
  };
  await readClient(pipes, (message) => {
    if (!Message.isRequest(message)) return;
    pipes.output.write(frame({ jsonrpc: "2.0", id: message.id, ...answerTo(message.method) }));
  });
  return error;
}

/** Resolves when the client says `exit` or ends its input, or with a failure when it does not speak LSP. */
function readClient(
  { input, output }: Pipes,
  onMessage: (message: Message) => void,
): Promise<ErrorValue | undefined> {
  return new Promise((resolve) => {
    input.once("end", () => resolve(undefined));
    readFrames(input, {
      onMessage(message: Message) {
        if (Message.isNotification(message) && message.method === "exit") resolve(undefined);
        else onMessage(message);
      },
      onOversize: (refusal, wasRequest) =>
        wasRequest ? output.write(frame(refusal)) : onMessage(refusal as Message),
      onFault(fault) {
        const message =
          fault === "body" ? "A message is not a JSON object." : "A message has no Content-Length header.";
        output.write(frame({ jsonrpc: "2.0", id: null, error: { code: ErrorCodes.ParseError, message } }));
        if (fault === "header")
          resolve({ code: "invalid_argument", message, hint: "Frame each message as LSP does." });
      },
    });
  });
}

/** The relay is the client that reads the model's settings from its environment. */
function withAccess(message: Message, env: NodeJS.ProcessEnv): object {
  if (!Message.isRequest(message)) return message;
  const completed = (caller?: Caller): Caller => ({
    ...caller,
    access: { ...accessFrom(env), ...caller?.access },
  });
  if (message.method === hostMethods.configure)
    return { ...message, params: completed(message.params as Caller) };
  if (message.method !== "initialize") return message;
  const params = (message.params ?? {}) as { initializationOptions?: Caller };
  return {
    ...message,
    params: { ...params, initializationOptions: completed(params.initializationOptions) },
  };
}
