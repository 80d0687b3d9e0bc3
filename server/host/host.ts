/** The host process: its socket, its sessions and its lifetime. */
import { once } from "node:events";
import { appendFileSync, rmSync, statSync, truncateSync } from "node:fs";
import { createServer, type Server, type Socket } from "node:net";
import { join } from "node:path";
import { format } from "node:util";
import { startUp } from "../operations/startup.ts";
import type { Greeting, StopRequest } from "../protocol/methods.ts";
import { version } from "../protocol/version.ts";
import { socketPath } from "../store/location.ts";
import { loadWorkspace } from "../workspace/open.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { Presence } from "./presence.ts";
import { type Lifetime, Session } from "./session.ts";

const IDLE_SECONDS = 600;
/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** Whatever was acknowledged is durable, so work that will not wind up can be cut short. */
const GRACE_MS = 20_000;

/** The one process that writes a folder's store. It lives while a client or some work does. */
export class Host implements Lifetime {
  readonly #sessions = new Set<Session>();
  readonly #presence: Presence;
  readonly #server: Server = createServer((socket) => this.#accept(socket));
  #idleTimer: NodeJS.Timeout | undefined;
  #leaving = false;

  /** Undefined means that the folder has a host already. */
  static async start(root: string, home: string): Promise<Host | undefined> {
    const workspace = await loadWorkspace({ root, home, env: process.env });
    if (!workspace) return undefined;
    logTo(workspace);
    await startUp(workspace);
    const host = new Host(workspace);
    await host.#listen();
    return host;
  }

  private constructor(private readonly workspace: Workspace) {
    this.#presence = new Presence(workspace, () => this.#leave());
    workspace.activity.onIdle(() => this.#countDown());
    for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => this.#leave());
    this.#countDown();
  }

  staying(): boolean {
    if (!this.#presence.intact()) this.#leave();
    return !this.#leaving;
  }

  stop({ when }: StopRequest): boolean {
    const busy = !this.workspace.activity.idle || this.workspace.turns.all().length > 0;
    if (when === "idle" && busy) return false;
    this.#leave();
    return true;
  }

  async #listen(): Promise<void> {
    const path = socketPath(this.workspace.store.directory);
    // This process holds the lock, so a socket that is there is a dead host's.
    if (process.platform !== "win32") rmSync(path, { force: true });
    await once(this.#server.listen(path), "listening");
    this.#presence.includeSocket(path);
  }

  #accept(socket: Socket): void {
    socket.on("error", () => socket.destroy());
    if (!this.staying()) return void socket.destroy();
    socket.write(`${JSON.stringify({ version, pid: process.pid } satisfies Greeting)}\n`);
    const session = new Session(socket, this.workspace, this);
    this.#sessions.add(session);
    socket.once("close", () => {
      this.#sessions.delete(session);
      this.#countDown();
    });
  }

  #countDown(): void {
    clearTimeout(this.#idleTimer);
    if (this.#sessions.size > 0) return;
    const seconds = Number(process.env.FORKPOINT_IDLE_SECONDS) || IDLE_SECONDS;
    this.#idleTimer = setTimeout(
      () => {
        if (this.#sessions.size === 0 && !this.stop({ when: "idle" })) this.#countDown();
      },
      Math.min(seconds * 1000, LONGEST_TIMER_MS),
    );
  }

  #leave(): void {
    if (this.#leaving) return;
    this.#leaving = true;
    this.#presence.close();
    // Closing removes the socket, which must happen while the lock is held: later it would be the next host's.
    this.#server.close();
    setTimeout(() => process.exit(1), GRACE_MS);
    void this.workspace
      .close()
      .catch((error: unknown) => console.error("Closing failed:", error))
      .then(() => Promise.all([...this.#sessions].map((session) => session.flushed())))
      .then(() => process.exit(0));
  }
}

const MAX_BYTES = 1024 * 1024;

/** A detached process has no terminal, so what it says of its faults goes to `host.log` in the store. */
function logTo({ store, secrets }: Workspace): void {
  const path = join(store.directory, "host.log");
  console.error = (...parts: unknown[]): void => {
    try {
      if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_BYTES) truncateSync(path);
      appendFileSync(path, `${new Date().toISOString()} ${secrets.hide(format(...parts))}\n`, {
        mode: 0o600,
      });
    } catch {
      // A full disk or a missing store is reported by the operation that met it.
    }
  };
  process.on("unhandledRejection", (error) => console.error("Unhandled:", error));
  process.on("uncaughtException", (error) => {
    console.error("The host stopped:", error);
    process.exit(1);
  });
}
