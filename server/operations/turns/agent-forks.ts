import type { Thread } from "../../history/thread.ts";
import { nameParam } from "../../protocol/params.ts";
import type { Author, CaptureRecord } from "../../protocol/records.ts";
import { newOperation } from "../../workspace/records.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { newFork } from "../threads/fork.ts";

/** The forks that an agent asks for. They start where its batch ends, since only there has every call its result. */
export class AgentForks {
  readonly #wanted: string[] = [];

  constructor(
    private readonly workspace: Workspace,
    private readonly thread: Thread,
    private readonly author: Author,
  ) {}

  get pending(): boolean {
    return this.#wanted.length > 0;
  }

  /** Returns the name that it will have. */
  add(name: string | undefined): string {
    const free = this.#freeName(nameParam.safeParse(name).data ?? "agent-fork");
    this.#wanted.push(free);
    return free;
  }

  async startAt(capture: CaptureRecord): Promise<void> {
    const { workspace, thread, author } = this;
    for (const name of this.#wanted.splice(0)) {
      await workspace.record(() => {
        const fork = newFork(workspace.history, { thread, capture }, { author, name: this.#freeName(name) });
        return [fork, newOperation("fork", `fork ${fork.name}`, { made: fork.id })];
      });
    }
  }

  #freeName(stem: string): string {
    let name = stem;
    for (let number = 2; this.#wanted.includes(name) || this.workspace.history.threadNamed(name); number++) {
      name = `${stem}-${number}`;
    }
    return name;
  }
}
