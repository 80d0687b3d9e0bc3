import type { LogRecord, MessageRecord, SessionRecord } from "../protocol/records.ts";

/** One session of an outside agent, as far as history knows it. */
export interface AgentSession {
  agent: string;
  id: string;
  /** The thread that it last served. Any other needs a copy. */
  thread: string;
  /** The turns whose prompts it holds, oldest first. A copy starts with those that it kept. */
  turns: string[];
  /** The last turn that it knows from a briefing. */
  briefedTo?: string;
  /** The record with which it, or the session that it was cut from, began. */
  origin: LogRecord;
  elsewhere?: true;
}

/** Folds session records and the prompts of observed turns into sessions. */
export class Sessions {
  /** The records of the turns for which a mode was chosen, oldest first. */
  readonly modeChoices: SessionRecord[] = [];
  readonly #byId = new Map<string, AgentSession>();
  readonly #byTurn = new Map<string, AgentSession>();
  readonly #byThread = new Map<string, AgentSession>();
  readonly #options = new Map<string, SessionRecord["options"]>();
  /** By thread: the record that waits for a new session in a terminal. */
  readonly #awaited = new Map<string, SessionRecord>();

  apply(record: SessionRecord | MessageRecord): void {
    if (record.type === "message") {
      const { external, thread, turn } = record;
      if (external)
        this.#add({ agent: external.agent, session: external.conversation, thread, turn }, record);
    } else if (record.session === undefined) {
      this.#awaited.set(record.thread, record);
    } else {
      this.#add({ ...record, session: record.session }, record);
      if (record.turn) this.#options.set(record.turn, record.options);
      if (record.chosenMode) this.modeChoices.push(record);
    }
  }

  all(): AgentSession[] {
    return [...this.#byId.values()];
  }

  find(agent: string, id: string): AgentSession | undefined {
    return this.#byId.get(`${agent} ${id}`);
  }

  /** The session in which a turn took place. */
  ofTurn(turn: string): AgentSession | undefined {
    return this.#byTurn.get(turn);
  }

  /** The latest session that served a thread. */
  ofThread(thread: string): AgentSession | undefined {
    return this.#byThread.get(thread);
  }

  optionsAfter(turn: string): SessionRecord["options"] {
    return this.#options.get(turn);
  }

  awaitedOn(thread: string): SessionRecord | undefined {
    return this.#awaited.get(thread);
  }

  #add(use: Omit<SessionRecord, "type" | "time"> & { session: string }, record: LogRecord): void {
    const { agent, session: id, thread, turn, cut, elsewhere } = use;
    const source = cut && this.find(agent, cut.from);
    const session = this.find(agent, id) ?? {
      agent,
      id,
      thread,
      turns: source?.turns.slice(0, cut?.turns) ?? [],
      briefedTo: source?.briefedTo ?? use.briefedTo,
      origin: source?.origin ?? record,
      elsewhere,
    };
    session.thread = thread;
    if (turn !== undefined && session.turns.at(-1) !== turn) session.turns.push(turn);
    if (turn !== undefined) this.#byTurn.set(turn, session);
    this.#byId.set(`${agent} ${id}`, session);
    this.#byThread.set(thread, session);
    this.#awaited.delete(thread);
  }
}
