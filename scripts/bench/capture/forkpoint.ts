import { rm } from "node:fs/promises";
import { connect, type RpcClient } from "../rpc-client.ts";
import type { Contender } from "./contender.ts";

/** Forkpoint as a contender. Its host starts with the first call, and stays warm until it is closed. */
export class Forkpoint implements Contender {
  #client: Promise<RpcClient> | undefined;
  #pid: number | undefined;

  constructor(
    readonly name: string,
    readonly folder: string,
    private readonly settings: NodeJS.ProcessEnv = {},
  ) {}

  readonly call: RpcClient["call"] = async (name, params) => {
    this.#client ??= connect(this.folder, `${this.folder}.home`, this.settings);
    return (await this.#client).call(name, params);
  };

  async reset(): Promise<void> {
    await this.close();
    await rm(`${this.folder}.home`, { recursive: true, force: true });
  }

  async capture(): Promise<string> {
    return (await this.call("capture", {})).id;
  }

  goto(target: string): Promise<unknown> {
    return this.call("goto", { target });
  }

  async hostPid(): Promise<number> {
    // Asked once, since a status captures pending edits.
    return (this.#pid ??= (await this.call("status", {})).host.pid);
  }

  /** Leaves the host running, for its other clients. */
  async leave(): Promise<void> {
    await (await this.#client)?.leave();
  }

  async close(): Promise<void> {
    await (await this.#client)?.stop();
    this.#client = this.#pid = undefined;
  }
}
