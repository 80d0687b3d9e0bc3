import type { Socket } from "node:net";

interface Response {
  id?: number;
  result?: unknown;
  error?: { code: number; message: string };
}

/** One JSON-RPC request on a fresh socket, without the library's start-up time. */
export function bareRequest(socket: Socket, method: string, params: object): Promise<unknown> {
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
  socket.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
  return new Promise((resolve, reject) => {
    let received = Buffer.alloc(0);
    const read = (chunk: Buffer): void => {
      received = Buffer.concat([received, chunk]);
      const start = received.indexOf("\r\n\r\n") + 4;
      const length = Number(/Content-Length: (\d+)/i.exec(received.toString("latin1", 0, start))?.[1]);
      if (!(received.length >= start + length)) return;
      socket.off("data", read);
      const { id, result, error } = JSON.parse(received.toString("utf8", start, start + length)) as Response;
      if (id === 1 && !error) resolve(result);
      else reject(new Error(error?.message ?? "The host is stopping."));
    };
    socket.on("data", read).resume();
    socket.once("close", () => reject(new Error("The host closed the connection.")));
  });
}
