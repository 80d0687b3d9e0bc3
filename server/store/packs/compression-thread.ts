import { type MessagePort, Worker } from "node:worker_threads";
import type * as Zlib from "node:zlib";

/**
 * Compresses small objects on another core, a group at a time. Node's own pool takes them one by one, which costs
 * more than the work, and the memory of each stream would have the host's large heap collected over and over.
 */
export class CompressionThread {
  readonly #worker: Worker;
  readonly #gathered: Buffer[] = [];
  /** In the order of the objects, which the thread keeps. */
  readonly #waiting: { resolve(stream: Buffer): void; reject(error: Error): void }[] = [];
  #failure: Error | undefined;

  constructor() {
    const port = 'require("node:worker_threads").parentPort';
    const source = `(${serve.toString()})(require("node:zlib"), ${port}, ${post.toString()})`;
    const resourceLimits = { maxYoungGenerationSizeMb: 2 };
    this.#worker = new Worker(source, { eval: true, execArgv: [], resourceLimits })
      .on("message", (group: Group) => this.#receive(group))
      .on("error", (error) => this.#fail(error))
      .on("exit", () => this.#fail(new Error("The compression thread has ended.")));
  }

  compress(bytes: Buffer): Promise<Buffer> {
    if (this.#failure) return Promise.reject(this.#failure);
    if (this.#gathered.push(bytes) === 1) setImmediate(() => this.#send());
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  stop(): void {
    void this.#worker.terminate();
  }

  #send(): void {
    post(this.#worker, this.#gathered.splice(0));
  }

  #receive({ bytes, lengths }: Group): void {
    let at = 0;
    for (const length of lengths) {
      this.#waiting.shift()?.resolve(Buffer.from(bytes, at, length));
      at += length;
    }
  }

  #fail(error: Error): void {
    this.#failure ??= error;
    for (const waiter of this.#waiting.splice(0)) waiter.reject(this.#failure);
  }
}

/** Objects or their streams, end to end. */
interface Group {
  bytes: ArrayBuffer;
  lengths: number[];
}

/** These two run in the thread, from their source text, so they can use nothing but their parameters. */
function serve(zlib: typeof Zlib, port: MessagePort, send: typeof post): void {
  port.on("message", ({ bytes, lengths }: Group) => {
    let at = 0;
    const streams = lengths.map((length) =>
      zlib.deflateSync(new Uint8Array(bytes).subarray(at, (at += length)), {
        level: zlib.constants.Z_BEST_SPEED,
        chunkSize: (length >> 1) + 256,
      }),
    );
    send(port, streams);
  });
}

function post(port: MessagePort | Worker, parts: Buffer[]): void {
  const lengths = parts.map(({ length }) => length);
  const whole = Buffer.allocUnsafeSlow(lengths.reduce((sum, length) => sum + length, 0));
  parts.reduce((at, part) => at + part.copy(whole, at), 0);
  port.postMessage({ bytes: whole.buffer, lengths } satisfies Group, [whole.buffer]);
}
