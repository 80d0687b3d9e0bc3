/**
 * Asks Watchman what changed. Before it answers it writes a file of its own and waits for that one's event, so an
 * answer covers every earlier write. After its death, a restart or a recrawl, the next snapshot sweeps.
 */
import { execFile } from "node:child_process";
import { connect, type Socket } from "node:net";
import { homedir } from "node:os";
import { posix } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { messageOf, systemCode } from "../protocol/errors.ts";
import { parseObject } from "../protocol/json.ts";
import { oneLine } from "../protocol/phrases.ts";
import type { Touched, Watcher, Watching } from "./watcher.ts";
import { MAX_TOUCHED } from "./watcher.ts";

const RETRY_MS = 2000;
const SYNC_MS = 2000;

interface Answer {
  error?: string;
  warning?: string;
  clock?: string;
  is_fresh_instance?: boolean;
  files?: { name: string; type: string; exists: boolean; new: boolean }[];
  config?: { ignore_dirs?: string[] };
  /** These two mark what it sends unasked. */
  subscription?: string;
  log?: string;
}

export class WatchmanWatcher implements Watcher {
  onChange = (): void => undefined;
  #connection: Connection | undefined;
  #isReady = false;
  #reason = "Watchman is starting";
  #retryAt = 0;
  /** Where the last answer ended. */
  #last: Pick<Answer, "clock" | "warning"> = {};
  #ignoredByWatchman: string[] = [];
  readonly #folders = new Set<string>();

  constructor(
    private readonly root: string,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  status(): Watching {
    const unseen = this.#ignoredByWatchman.find((folder) => this.#folders.has(folder));
    if (unseen !== undefined)
      return { mode: "scan", reason: `.watchmanconfig ignores ${unseen}, which is captured` };
    return this.#isReady ? { mode: "watch" } : { mode: "scan", reason: this.#reason };
  }

  watch(folder: string): void {
    this.#folders.add(folder);
  }

  unwatch(folder: string): void {
    this.#folders.delete(folder);
  }

  async takeTouched(): Promise<Touched> {
    const touched: Required<Touched> = { paths: new Set(), folders: [], complete: false };
    const connection = this.#connection;
    // No snapshot waits for Watchman to start, or to crawl the folder.
    if (!connection && performance.now() >= this.#retryAt) void this.#connect();
    if (!connection || !this.#isReady) return touched;
    const last = this.#last;
    const query = {
      since: last.clock,
      fields: ["name", "type", "exists", "new"],
      empty_on_fresh_instance: true,
      sync_timeout: SYNC_MS,
    };
    try {
      const answer = await connection.ask(["query", this.root, query], 2 * SYNC_MS);
      const { clock, warning, files = [] } = answer;
      this.#last = { clock, warning };
      for (const { name, type, exists, new: isNew } of files.length < MAX_TOUCHED ? files : []) {
        if (type === "d" && exists && !isNew) touched.folders.push(name);
        else touched.paths.add(name);
      }
      // Its warning counts recrawls. A name that is no Unicode does not survive JSON.
      const isInDoubt =
        answer.is_fresh_instance ||
        warning !== last.warning ||
        files.some(({ name }) => name.includes("\ufffd"));
      touched.complete =
        last.clock !== undefined &&
        !isInDoubt &&
        files.length < MAX_TOUCHED &&
        this.status().mode === "watch";
    } catch (error) {
      this.#lose(connection, error);
    }
    return touched;
  }

  close(): void {
    this.#lose(this.#connection, new Error("it was stopped"));
    this.#folders.clear();
    this.#retryAt = 0;
  }

  async #connect(): Promise<void> {
    const { root } = this;
    const connection: Connection = new Connection({
      onNotice: () => this.onChange(),
      onEnd: (error) => this.#lose(connection, error),
    });
    this.#connection = connection;
    try {
      await connection.open(this.env);
      await connection.ask(["watch", root]);
      const { config } = await connection.ask(["get-config", root]);
      await connection.ask([
        "subscribe",
        root,
        "forkpoint",
        { fields: ["exists"], empty_on_fresh_instance: true },
      ]);
      this.#ignoredByWatchman =
        config?.ignore_dirs?.map((folder) => posix.normalize(`${folder}/`).slice(0, -1)) ?? [];
      this.#isReady = this.#connection === connection;
    } catch (error) {
      this.#lose(connection, error);
    }
  }

  #lose(connection: Connection | undefined, error: unknown): void {
    if (!connection || connection !== this.#connection) return;
    const [isMissing, wasReady] = [systemCode(error) === "ENOENT" && !connection.wasFound, this.#isReady];
    this.#reason = isMissing
      ? "Watchman is not installed"
      : `Watchman failed (${oneLine(messageOf(error), 200)})`;
    this.#retryAt = isMissing ? Infinity : performance.now() + RETRY_MS;
    this.#connection = undefined;
    this.#isReady = false;
    this.#last = {};
    connection.close();
    if (wasReady) this.onChange();
  }
}

/** Watchman's JSON protocol: a line for each command, and one for each answer, in order. */
class Connection {
  wasFound = false;
  #socket: Socket | undefined;
  #isClosed = false;
  readonly #waiting: ((answer: Answer) => void)[] = [];

  constructor(private readonly listeners: { onNotice(): void; onEnd(error: Error): void }) {}

  /** This starts Watchman's server, if none runs. */
  async open(env: NodeJS.ProcessEnv): Promise<void> {
    const find = async (): Promise<string> => {
      const { stdout } = await promisify(execFile)("watchman", ["get-sockname"], {
        env,
        cwd: homedir(),
        windowsHide: true,
      });
      return (JSON.parse(stdout) as { sockname: string }).sockname;
    };
    const address = env.WATCHMAN_SOCK || (await find());
    this.wasFound = true;
    if (this.#isClosed) return;
    const socket = (this.#socket = connect(address).unref());
    socket.on("close", () => this.listeners.onEnd(new Error("its connection ended")));
    createInterface({ input: socket })
      .on("error", (error: Error) => this.listeners.onEnd(error))
      .on("line", (line) => {
        const answer: Answer = parseObject(line) ?? { error: "it sent no JSON" };
        if (answer.subscription === undefined && answer.log === undefined) this.#waiting.shift()?.(answer);
        else this.listeners.onNotice();
      });
  }

  async ask(command: unknown[], timeoutMs?: number): Promise<Answer> {
    if (this.#isClosed) throw new Error("its connection ended");
    let timer: NodeJS.Timeout | undefined;
    const answer = await new Promise<Answer>((resolve) => {
      this.#waiting.push(resolve);
      this.#socket?.write(`${JSON.stringify(command)}\n`);
      if (timeoutMs) timer = setTimeout(() => resolve({ error: "it did not answer" }), timeoutMs);
    });
    clearTimeout(timer);
    if (answer.error !== undefined) throw new Error(answer.error);
    return answer;
  }

  close(): void {
    this.#isClosed = true;
    this.#socket?.destroy();
    for (const resolve of this.#waiting.splice(0)) resolve({ error: "its connection ended" });
  }
}
