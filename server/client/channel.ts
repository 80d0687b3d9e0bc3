import { Failure, type Result, toErrorValue } from "../protocol/errors.ts";
import { attach } from "./attach.ts";
import { Link, type LinkOptions } from "./link.ts";

const ATTEMPTS = 3;

/** A way to a folder's host that outlasts any one host process. It connects when first used. */
export class Channel {
  #link: Promise<Link> | undefined;
  #closed = false;

  constructor(
    private readonly folder: string,
    private readonly env: NodeJS.ProcessEnv,
    private readonly options: LinkOptions,
  ) {}

  /** Never rejects. A request is sent again only when it is known not to have run. */
  async request(name: string, params: unknown, signal?: AbortSignal): Promise<Result<unknown>> {
    try {
      for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
        const result = await (await this.#connect()).request(name, params, signal);
        if (result) return result;
      }
      throw new Failure(
        "host_unavailable",
        "Forkpoint's host keeps stopping.",
        "See host.log in the store's directory.",
      );
    } catch (error) {
      return { ok: false, error: toErrorValue(error) };
    }
  }

  async #connect(): Promise<Link> {
    const known = this.#link;
    const link = await known?.catch(() => undefined);
    if (this.#closed) throw new Failure("invalid_argument", "This workspace is closed.", "Open it again.");
    if (link?.usable) return link;
    // Another request may have begun to reconnect meanwhile.
    if (!this.#link || this.#link === known) {
      this.#link = attach(this.folder, this.env).then((socket) => new Link(socket, this.options));
    }
    return this.#link;
  }

  async close(): Promise<void> {
    this.#closed = true;
    (await this.#link?.catch(() => undefined))?.close();
  }
}
