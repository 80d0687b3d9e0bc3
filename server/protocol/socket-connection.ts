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

/** Queued behind the last message that arrived. It never goes over the wire. */
const END = "$/end";

/** JSON-RPC over a socket. When the socket closes, all that arrived is handled, and then open requests reject. */
export function connectionOver(socket: Socket, onSend?: (message: Message) => void): MessageConnection {
  const quiet = { onError: Event.None, onClose: Event.None, dispose: (): void => undefined };
  const reader: MessageReader = {
    ...quiet,
    onPartialMessage: Event.None,
    listen(deliver) {
      readFrames(socket, {
        onMessage: (message) => deliver(message as Message),
        onFault: () => socket.destroy(),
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
