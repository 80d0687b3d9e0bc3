import * as vscode from "vscode";
import type { Approval, Question } from "../../server/protocol/caller.ts";
import type { AskedQuestion } from "../../server/protocol/panels/chat-state.ts";
import { joined } from "../../server/protocol/phrases.ts";
import type { Folder } from "../folders/folder.ts";

interface Waiting {
  folder: Folder;
  /** The process that asked. */
  host: number | undefined;
  question: Question;
  settle(approval: Approval): void;
}

/** The agent's questions that wait for an answer, from every root and thread. */
export class Questions {
  readonly #waiting = new Map<string, Waiting>();

  readonly #changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.#changes.event;

  readonly #asked = new vscode.EventEmitter<Question>();
  readonly onDidAsk = this.#asked.event;

  get size(): number {
    return this.#waiting.size;
  }

  ask(folder: Folder, question: Question, token: vscode.CancellationToken): Promise<Approval> {
    return new Promise((resolve) => {
      const settle = (approval: Approval): void => {
        withdrawal.dispose();
        if (this.#waiting.get(question.id) === entry) this.#waiting.delete(question.id);
        resolve(approval);
        this.#changes.fire();
      };
      const entry = { folder, host: folder.status?.host.pid, question, settle };
      const withdrawal = token.onCancellationRequested(() => settle("deny"));
      this.#waiting.set(question.id, entry);
      this.#changes.fire();
      this.#asked.fire(question);
    });
  }

  /** Resolves once a question waits no longer, for whatever reason. */
  settled(id: string): Promise<void> {
    return new Promise((resolve) => {
      const listener = this.onDidChange(() => {
        if (this.#waiting.has(id)) return;
        listener.dispose();
        resolve();
      });
    });
  }

  answer(id: string, approval: Approval): void {
    this.#waiting.get(id)?.settle(approval);
  }

  /** Forgets what a host asked before it died, which it could not withdraw itself. No answer is given for the person. */
  dropOrphans(): void {
    for (const [id, { folder, host }] of this.#waiting) {
      if (host === undefined || folder.status?.host.pid === host) continue;
      this.#waiting.delete(id);
      this.#changes.fire();
    }
  }

  /** Oldest first, as seen from the thread that the chat shows. */
  list(shown: Folder | undefined, thread: string | undefined): AskedQuestion[] {
    return Array.from(this.#waiting.values(), ({ folder, question }) => {
      if (question.thread === thread) return question;
      return {
        ...question,
        asker: joined(folder !== shown && folder.name, folder.titleOf(question.thread)),
      };
    });
  }
}
