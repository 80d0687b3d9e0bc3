import type { Socket } from "node:net";
import { frame, readFrames } from "../protocol/framing.ts";

interface Response {
  id?: number;
  result?: unknown;
  error?: { message: string };
}

/** One JSON-RPC request on a fresh socket, without the library's start-up time. */
export function bareRequest(socket: Socket, method: string, params: object): Promise<unknown> {
  socket.write(frame({ jsonrpc: "2.0", id: 1, method, params }));
  return new Promise((resolve, reject) => {
    readFrames(socket, {
      onMessage({ id, result, error }: Response) {
        if (error) reject(new Error(error.message));
        else if (id === 1) resolve(result);
      },
      onFault: () => socket.destroy(),
    });
    socket.once("close", () => reject(new Error("The host closed the connection.")));
  });
}
