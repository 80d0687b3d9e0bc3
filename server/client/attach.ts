import { connect, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { Failure } from "../protocol/errors.ts";
import { type Greeting, hostMethods, type StopRequest } from "../protocol/methods.ts";
import { isNewer, version } from "../protocol/version.ts";
import { findRenamedStore, forkpointHome, socketPath, storeDirectory } from "../store/location.ts";
import { bareRequest } from "./bare-request.ts";
import { realFolder } from "./locate.ts";

/** How long a host that holds the lock may take to listen or to leave. One that listens is waited for without end. */
const PATIENCE_MS = 120_000;

/** A socket to the folder's host, ready for JSON-RPC. It starts the host if none runs. */
export async function attach(folder: string, env: NodeJS.ProcessEnv = process.env): Promise<Socket> {
  const root = realFolder(folder);
  const home = forkpointHome(env);
  const deadline = Date.now() + PATIENCE_MS;
  for (let pause = 20; Date.now() < deadline; pause = Math.min(pause * 2, 1000)) {
    const host = await dial(storeDirectory(home, root));
    if (host && !isNewer(version, host.version)) return host.socket;
    if (host) await replace(host);
    await stopHostOfOldName(home, root);
    const { launchHost } = await import("./launch.ts");
    if ((await launchHost(root, home, env)) === "taken") await sleep(pause);
  }
  throw new Failure(
    "host_unavailable",
    "Another Forkpoint process holds this folder's store, and does not answer.",
    "If it is paused, resume it or end it. If it runs in another container or on another machine, use it there.",
  );
}

/** Ends the folder's host and waits until it is gone. Answers whether one ran. */
export async function stopHost(folder: string, env: NodeJS.ProcessEnv = process.env): Promise<boolean> {
  const root = realFolder(folder);
  const home = forkpointHome(env);
  const host = await dial(storeDirectory(home, root));
  return host ? stop(host, "now") : stopHostOfOldName(home, root);
}

interface Dialled extends Greeting {
  socket: Socket;
}

/** Undefined when no host listens there, or it is on its way out. */
function dial(store: string): Promise<Dialled | undefined> {
  const socket = connect(socketPath(store));
  return new Promise((resolve) => {
    let line = "";
    const read = (): void => {
      // The host says nothing more until it is asked, so no byte past the greeting is taken.
      for (let chunk: Buffer | null = socket.read(); chunk; chunk = socket.read()) line += chunk.toString();
      if (!line.endsWith("\n")) return;
      socket.off("readable", read);
      resolve({ ...(JSON.parse(line) as Greeting), socket });
    };
    socket.on("readable", read);
    socket.on("error", () => socket.destroy());
    socket.once("close", () => resolve(undefined));
  });
}

async function replace(host: Dialled): Promise<void> {
  if (await stop(host, "idle")) return;
  throw new Failure(
    "host_outdated",
    `This folder's host is version ${host.version}, older than this client's ${version}, and it is busy.`,
    "Wait for its work to end, or end it with `forkpoint host stop`.",
  );
}

async function stopHostOfOldName(home: string, root: string): Promise<boolean> {
  const renamed = findRenamedStore(home, root);
  const host = renamed === undefined ? undefined : await dial(renamed);
  return host ? stop(host, "now") : false;
}

async function stop({ socket }: Dialled, when: StopRequest["when"]): Promise<boolean> {
  const closed = new Promise((resolve) => socket.once("close", resolve));
  // No answer means that it was leaving already.
  const stopping = await bareRequest(socket, hostMethods.stop, { when }).catch(() => true);
  if (stopping) socket.resume();
  else socket.destroy();
  await closed;
  return stopping === true;
}
