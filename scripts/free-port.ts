import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";

/** A port of loopback that nothing listens on: the wanted one, if it can be. */
export async function freePort(wanted = 0): Promise<number> {
  const probe = createServer().listen(wanted, "127.0.0.1");
  try {
    await once(probe, "listening");
  } catch (error) {
    if (wanted === 0) throw error;
    return freePort();
  }
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}
