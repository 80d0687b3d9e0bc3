/**
 * Lets a turn start while the folder's first capture is still being made. The log must have that capture before
 * any message, and a client takes a turn that it hears of for a logged one, so both wait here.
 */
import type { Thread } from "../history/thread.ts";
import type { Message } from "../protocol/conversation.ts";
import { newId } from "../workspace/records.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { appendMessages, type NewMessage, toMessage } from "./messages.ts";

export class Backlog {
  /** Resolves once the capture and the messages that waited are logged. If it fails, no message is. */
  readonly logged: Promise<void>;
  #messages: NewMessage[] | undefined = [];
  #announcements: (() => void)[] | undefined = [];

  constructor(
    private readonly workspace: Workspace,
    private readonly thread: Thread,
    capture: Promise<unknown>,
  ) {
    this.logged = capture.then(() => this.#release());
  }

  /** The messages as they will be logged. Undefined once the capture is made, when they go to the log as usual. */
  hold(messages: NewMessage[]): Message[] | undefined {
    const waiting = this.#messages;
    if (!waiting) return undefined;
    const named = messages.map((message) => ({ ...message, id: newId(), thread: this.thread.id }));
    waiting.push(...named);
    return named.map((message) => toMessage(message, this.workspace.secrets.hideInMessage(message.body)));
  }

  get isHolding(): boolean {
    return this.#announcements !== undefined;
  }

  whenLogged(announce: () => void): void {
    if (this.#announcements) this.#announcements.push(announce);
    else announce();
  }

  async #release(): Promise<void> {
    const messages = this.#messages ?? [];
    this.#messages = undefined;
    await appendMessages(this.workspace, this.thread, messages);
    const announcements = this.#announcements ?? [];
    this.#announcements = undefined;
    for (const announce of announcements) announce();
  }
}
