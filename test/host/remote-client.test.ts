import { Socket } from "node:net";
import { expect, test } from "vitest";
import { RemoteClient } from "../../server/host/remote-client.ts";
import { connectionOver } from "../../server/protocol/socket-connection.ts";

test("a client that cannot be written to counts as gone, before its socket says so", async () => {
  const connection = connectionOver(
    new Socket().on("error", () => undefined),
    {},
  );
  connection.listen();
  const client = new RemoteClient(connection);
  await expect(client.request("unsavedFiles", {})).rejects.toThrow(/closed/);
  expect(client.closed.aborted).toBe(true);
});
