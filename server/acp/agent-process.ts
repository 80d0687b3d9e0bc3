/** Hosted agents: their processes and sessions, over the Agent Client Protocol. This file is one process. */

import type { ChildProcess } from "node:child_process";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import type * as acp from "@agentclientprotocol/sdk/unstable";
import { Failure, messageOf } from "../protocol/errors.ts";
import type { AgentProgram } from "../protocol/find-agent.ts";
import { agentTitle, knownAgent } from "../protocol/hosted-agents.ts";
import { isRecord, parseObject } from "../protocol/json.ts";
import { keysOf, withoutKeys } from "../protocol/keys.ts";
import { limits } from "../protocol/limits.ts";
import { byteSize, oneLine } from "../protocol/phrases.ts";
import { version } from "../protocol/version.ts";
import type { Enclosed } from "../sandbox/confinement/confinement.ts";
import type { GuardedProcess } from "../sandbox/process-tree.ts";
import { guardProcessTree } from "../sandbox/process-tree.ts";

/** Whoever is to hear of one session. */
export interface SessionListener {
  update(update: acp.SessionUpdate, sessionId: string): void;
  permission?(request: acp.RequestPermissionRequest): Promise<acp.RequestPermissionOutcome>;
}

/** How long anything but a prompt may take. */
export const REQUEST_SECONDS = 30;
const LOG_LINES = 3;
const LOG_CHARACTERS = 600;
const AUTH_REQUIRED = -32000;

/** Starts a program so that it cannot outlive the host. */
export async function spawnGuarded(
  command: readonly string[],
  { prefix = [], directory, env }: Enclosed,
): Promise<GuardedProcess> {
  const { spawn } = await import("./sdk.ts");
  const [program = "", ...args] = [...prefix, ...command];
  const options = { cwd: directory, env, detached: process.platform !== "win32", windowsHide: true };
  const started = await guardProcessTree(() => spawn(program, args, options));
  started.child.stdin?.on("error", () => undefined);
  return started;
}

export class AgentProcess {
  readonly title: string;
  /** What the agent said of itself. */
  about: acp.InitializeResponse = { protocolVersion: 0 };
  /** A process serves one session at a time, so it has one listener. */
  listener: SessionListener | undefined;
  lastHeard = Date.now();
  readonly #connection: acp.ClientConnection;
  readonly #ended = new AbortController();
  /** The end of its standard error. */
  #log = "";

  private constructor(
    sdk: typeof import("./sdk.ts"),
    readonly program: AgentProgram,
    readonly enclosed: Enclosed,
    private readonly running: GuardedProcess,
  ) {
    const { child } = running;
    this.title = agentTitle(program.name);
    child.stderr
      ?.setEncoding("utf8")
      .on("data", (text: string) => (this.#log = (this.#log + text).slice(-LOG_CHARACTERS - limits.secret)));
    child.once("exit", (code, signal) => {
      // Its last words may still be in the pipes.
      const how = signal ? `was ended by ${signal}` : `exited with code ${code}`;
      setTimeout(() => this.fail(how), 100);
    });
    this.#connection = sdk
      .client({ name: "forkpoint" })
      .onNotification("session/update", ({ params }) =>
        this.listener?.update(params.update, params.sessionId),
      )
      .onRequest("session/request_permission", async ({ params }) => ({
        outcome: (await this.listener?.permission?.(params)) ?? { outcome: "cancelled" },
      }))
      .connect(this.#streamOf(child));
  }

  static async start(program: AgentProgram, enclosed: Enclosed, signal: AbortSignal): Promise<AgentProcess> {
    const sdk = await import("./sdk.ts");
    const running = await spawnGuarded(program.command, enclosed).catch((error: unknown) => {
      const message = `${agentTitle(program.name)} could not be started: ${messageOf(error)}.`;
      throw new Failure("agent_missing", message, "Install it again, then retry.");
    });
    const agent = new AgentProcess(sdk, program, enclosed, running);
    // Files and terminals are not offered: the agent uses its own, inside whatever confines it.
    const clientCapabilities = { session: { cursors: {} } };
    const clientInfo = { name: "forkpoint", version };
    try {
      const { PROTOCOL_VERSION: protocolVersion } = sdk;
      agent.about = await agent.request(
        "initialize",
        { protocolVersion, clientCapabilities, clientInfo },
        signal,
      );
      if (agent.about?.protocolVersion === protocolVersion) return agent;
      throw agent.fail(`does not speak version ${protocolVersion} of the Agent Client Protocol`);
    } catch (error) {
      await agent.end();
      throw error;
    }
  }

  get isAlive(): boolean {
    return !this.#ended.signal.aborted;
  }

  can(ability: keyof acp.SessionCapabilities): boolean {
    return Boolean(this.about.agentCapabilities?.sessionCapabilities?.[ability]);
  }

  /** Ends the process if the answer is late or no longer wanted, since its state is then unknown. */
  async request<Answer>(method: string, params: object, signal: AbortSignal): Promise<Answer> {
    signal.throwIfAborted();
    const timer = setTimeout(
      () => this.fail(`did not answer ${method} within ${REQUEST_SECONDS} seconds`),
      REQUEST_SECONDS * 1000,
    );
    const cancel = (): void => void this.fail("was stopped");
    signal.addEventListener("abort", cancel);
    try {
      return await this.requestWithoutLimit(method, params);
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", cancel);
    }
  }

  async requestWithoutLimit<Answer>(method: string, params: object): Promise<Answer> {
    try {
      return await this.#connection.agent.request<Answer>(method, params);
    } catch (error) {
      this.#ended.signal.throwIfAborted();
      throw this.#refusal(error);
    } finally {
      // The SDK hands over an answer sooner than the notifications that came just before it.
      await new Promise((resolve) => setImmediate(resolve));
    }
  }

  cancel(sessionId: string): void {
    this.#connection.agent.notify("session/cancel", { sessionId }).catch(() => undefined);
  }

  /** Ends the process, and fails every request with this cause. The first cause stands. */
  fail(cause: string): Failure {
    const log = withoutKeys(this.#log, keysOf(this.program))
      .trim()
      .split("\n")
      .slice(-LOG_LINES)
      .join("\n")
      .slice(-LOG_CHARACTERS);
    const failure = new Failure(
      "agent_failed",
      `${this.title} ${cause}.${log && `\n${log}`}`,
      `Retry. If it repeats, run ${this.program.command.join(" ")} in a terminal to see that it starts, and update it.`,
    );
    this.#ended.abort(failure);
    this.#connection.close();
    void this.running.endTree();
    return this.#ended.signal.reason as Failure;
  }

  /** Resolves once the agent and all that it started are gone. */
  async end(): Promise<void> {
    this.fail("was stopped");
    await this.running.endTree();
    await this.enclosed.release?.();
  }

  #refusal(error: unknown): Failure {
    const { code, data } = error as { code?: number; data?: unknown };
    const details = isRecord(data) ? (data.details ?? data.message) : data;
    const said = [messageOf(error), typeof details === "string" && details].filter(Boolean).join(": ");
    if (code !== AUTH_REQUIRED)
      return new Failure("agent_failed", `${this.title} failed: ${said}`, "Retry, once that is mended.");
    const program = knownAgent(this.program.name)?.terminal.program ?? this.program.command[0];
    const hint = `Run \`${program}\` in a terminal and sign in there, then retry.`;
    return new Failure("agent_failed", `${this.title} needs you to sign in (${said}).`, hint);
  }

  /** The SDK's own framing passes over what it cannot read, which would leave a turn waiting. */
  #streamOf({ stdin, stdout }: ChildProcess): acp.Stream {
    const output = stdout as Readable;
    let lineBytes = 0;
    // An exit closes it too, and is the better cause to name.
    output.once("close", () => setTimeout(() => this.fail("closed its output"), 1000).unref());
    output.on("data", (chunk: Buffer) => {
      lineBytes = chunk.includes("\n") ? 0 : lineBytes + chunk.length;
      if (lineBytes <= limits.agentMessageBytes) return;
      this.fail(`sent a message of more than ${byteSize(limits.agentMessageBytes)}`);
      output.destroy();
    });
    return {
      writable: new WritableStream({ write: (message) => void stdin?.write(`${JSON.stringify(message)}\n`) }),
      readable: new ReadableStream({
        start: (controller) => {
          createInterface(output).on("line", (line) => {
            if (!this.isAlive || line.trim() === "") return;
            this.lastHeard = Date.now();
            const message = parseObject(line);
            if (message?.jsonrpc === "2.0") controller.enqueue(message as acp.AnyMessage);
            else this.fail(`wrote something that is no ACP message: ${JSON.stringify(oneLine(line))}`);
          });
        },
      }),
    };
  }
}
