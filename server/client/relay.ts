import type { Readable, Writable } from "node:stream";
import {
  ErrorCodes,
  Message,
  SocketMessageReader,
  SocketMessageWriter,
  StreamMessageReader,
  StreamMessageWriter,
} from "vscode-jsonrpc/node";
import type { Caller } from "../protocol/connection.ts";
import { type ErrorValue, toResult } from "../protocol/errors.ts";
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
  if (!attached.ok) return refuse(attached.error, pipes);
  const socket = attached.value;
  const toHost = new SocketMessageWriter(socket);
  const toClient = new StreamMessageWriter(pipes.output);
  const unanswered = new Set<unknown>();
  let written: Promise<unknown> = Promise.resolve();
  let done = false;
  const leaveIfDone = (): void => {
    if (done && unanswered.size === 0) socket.end();
  };

  new StreamMessageReader(pipes.input).listen((message) => {
    if (Message.isRequest(message)) unanswered.add(message.id);
    if (isExit(message)) done = true;
    else toHost.write(withAccess(message, pipes.env)).catch(() => undefined);
    leaveIfDone();
  });
  new SocketMessageReader(socket).listen((message) => {
    if (Message.isResponse(message)) unanswered.delete(message.id);
    written = toClient.write(message).catch(() => socket.destroy());
    leaveIfDone();
  });
  pipes.input.once("end", () =>
    afterReading(() => {
      done = true;
      leaveIfDone();
    }),
  );
  socket.resume();

  await new Promise<void>((resolve) => socket.once("close", () => afterReading(resolve)));
  await written;
  if (done) return undefined;
  return { code: "host_unavailable", message: "Forkpoint's host ended.", hint: "Start this command again." };
}

/** A workspace that cannot be opened still speaks the protocol, and every operation answers with the reason. */
function refuse(error: ErrorValue, { input, output }: Pipes): Promise<ErrorValue> {
  const writer = new StreamMessageWriter(output);
  const answerTo = (method: string): object => {
    if (method === "initialize") return { result: { capabilities: {} } };
    if (method === "shutdown") return { result: null };
    if (method.startsWith(methodOf(""))) return { result: { ok: false, error } };
    return { error: { code: ErrorCodes.MethodNotFound, message: error.message } };
  };
  return new Promise((resolve) => {
    input.once("end", () => afterReading(() => resolve(error)));
    new StreamMessageReader(input).listen((message) => {
      if (isExit(message)) afterReading(() => resolve(error));
      if (!Message.isRequest(message)) return;
      const response = { jsonrpc: "2.0", id: message.id, ...answerTo(message.method) };
      writer.write(response).catch(() => resolve(error));
    });
  });
}

/** The relay is the client that reads the model's settings from its environment. */
function withAccess(message: Message, env: NodeJS.ProcessEnv): Message {
  if (!Message.isRequest(message)) return message;
  const completed = (caller?: Caller): Caller => ({
    ...caller,
    access: { ...accessFrom(env), ...caller?.access },
  });
  if (message.method === hostMethods.configure) {
    return { ...message, params: completed(message.params as Caller) } as Message;
  }
  if (message.method !== "initialize") return message;
  const params = (message.params ?? {}) as { initializationOptions?: Caller };
  return {
    ...message,
    params: { ...params, initializationOptions: completed(params.initializationOptions) },
  } as Message;
}

function isExit(message: Message): boolean {
  return Message.isNotification(message) && message.method === "exit";
}

/** A reader hands over its messages a few ticks after their bytes, so the end of a stream can overtake them. */
function afterReading(then: () => void): void {
  setTimeout(then, 50);
}
