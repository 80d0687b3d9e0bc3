import { isDeepStrictEqual } from "node:util";
import type { AgentProgram } from "../protocol/find-agent.ts";
import { AgentProcess } from "./agent-process.ts";
import { Session } from "./session.ts";

/** Keeps the process of each agent for a while after its turn in the folder, so that the next turn starts at once. */

export interface IdleAgent {
  agent: AgentProcess;
  /** The session that it still has open, and the last turn of it that this process saw. */
  open?: { session: Session; thread: string; turn: string };
}

const IDLE_MS = 5 * 60_000;

export class IdleAgents {
  readonly #byName = new Map<string, IdleAgent & { timer: NodeJS.Timeout }>();
  /** Closing and ending, which the next turn waits for. */
  #tidying: Promise<unknown> = Promise.resolve();

  /** The agent's idle process, if it was started as this caller would start it. */
  async take(program: AgentProgram): Promise<IdleAgent | undefined> {
    const idle = this.#byName.get(program.name);
    const isSame =
      idle && isDeepStrictEqual(withoutShellState(idle.agent.program), withoutShellState(program));
    if (!isSame) this.#end(program.name);
    this.#byName.delete(program.name);
    clearTimeout(idle?.timer);
    await this.#tidying;
    return idle?.agent.isAlive ? idle : undefined;
  }

  keep(idle: IdleAgent): void {
    const { name } = idle.agent.program;
    this.#end(name);
    this.#byName.set(name, { ...idle, timer: setTimeout(() => this.#end(name), IDLE_MS).unref() });
  }

  /** A session can have commands running in the background, which must not write into another thread's files. */
  closeSessions(except: string): void {
    for (const idle of this.#byName.values()) {
      if (!idle.open || idle.open.thread === except) continue;
      this.#tidying = Promise.all([this.#tidying, idle.open.session.close()]);
      idle.open = undefined;
    }
  }

  async close(): Promise<void> {
    for (const name of this.#byName.keys()) this.#end(name);
    await this.#tidying;
  }

  #end(name: string): void {
    const idle = this.#byName.get(name);
    this.#byName.delete(name);
    clearTimeout(idle?.timer);
    this.#tidying = Promise.all([this.#tidying, idle?.agent.end()]);
  }
}

/** A shell changes these from one command to the next. */
function withoutShellState({ command, env }: AgentProgram): object {
  const { _, OLDPWD: _before, PWD: _now, SHLVL: _depth, ...rest } = env;
  return { command, rest };
}
