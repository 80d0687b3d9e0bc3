import type { Socket } from "node:net";
import {
  createMessageConnection,
  Event,
  type Message,
  type MessageConnection,
  type MessageReader,
  type MessageWriter,
} from "vscode-jsonrpc/node";
import { frame, readFrames } from "./framing.ts";
import { isRecord } from "./json.ts";

/** Queued behind the last message that arrived. It never goes over the wire. */
const END = "$/end";

interface ConnectionOptions {
  onSend?: (message: Message) => void;
  /** The host limits the size of what it takes. A client takes any answer, such as a large file. */
  isHost?: true;
}

/** JSON-RPC over a socket. When the socket closes, all that arrived is handled, and then open requests reject. */
export function connectionOver(socket: Socket, { onSend, isHost }: ConnectionOptions): MessageConnection {
  const quiet = { onError: Event.None, onClose: Event.None, dispose: (): void => undefined };
  const reader: MessageReader = {
    ...quiet,
    onPartialMessage: Event.None,
    listen(deliver) {
      const onOversize = (refusal: object, wasRequest: boolean): void =>
        wasRequest ? void socket.write(frame(refusal)) : deliver(refusal as Message);
      readFrames(socket, {
        onMessage: (message) => (isWellFormed(message) ? deliver(message as Message) : undefined),
        onFault: () => socket.destroy(),
        onOversize: isHost && onOversize,
      });
      const end = (): void => deliver({ jsonrpc: "2.0", method: END } as Message);
      if (socket.closed) end();
      else socket.once("close", end);
      return quiet;
    },
  };
  const writer: MessageWriter = {
    ...quiet,
    end: () => void socket.end(),
    write(message) {
      onSend?.(message);
      return new Promise((resolve, reject) =>
        socket.write(frame(message), (error) => (error ? reject(error) : resolve())),
      );
    },
  };
  const connection = createMessageConnection(reader, writer);
  connection.onNotification(END, () => connection.dispose());
  return connection;
}

/** The library trusts the ids in a message, and what it throws over a wrong one would end the process. */
function isWellFormed({ id, method, params }: { id?: unknown; method?: unknown; params?: unknown }): boolean {
  const isId = (value: unknown): boolean => typeof value === "string" || typeof value === "number";
  if (method === "$/cancelRequest") return isRecord(params) && isId(params.id);
  return method !== END && (id === undefined || isId(id));
}
