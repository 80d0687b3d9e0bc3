/** A turn that Forkpoint starts, from its prompt to its last capture. A runner drives it, and `run-turn.ts` makes it. */
import { differences } from "../files/differences.ts";
import { fileChanges } from "../files/trees.ts";
import { eventsBetween, latestOn } from "../history/lineage.ts";
import type { Thread } from "../history/thread.ts";
import type { Question } from "../protocol/caller.ts";
import type {
  Configuration,
  Message,
  MessageContent,
  PromptBody,
  ToolBody,
} from "../protocol/conversation.ts";
import { type ErrorValue, Failure, isDiskFull, toErrorValue } from "../protocol/errors.ts";
import type { TurnResult } from "../protocol/operations/turns.ts";
import type { Author, CaptureRecord, LogRecord, TurnOutcome } from "../protocol/records.ts";
import type { Snapshot } from "../protocol/snapshot.ts";
import { addUsage, applyTurnEvent, noUsage, type TurnChange, type TurnView } from "../protocol/turn-view.ts";
import type { Context } from "../workspace/context.ts";
import type { LockedFolder, SavedWork } from "../workspace/locked-folder.ts";
import { newId } from "../workspace/records.ts";
import { openSandbox, sandboxKind } from "../workspace/sandboxes.ts";
import type { Backlog } from "./backlog.ts";
import { contextStart, type NewMessage, readBodies, readMessages } from "./messages.ts";
import { captureAtTip, type Measures, Turn } from "./turn.ts";
import { type ApprovalAnswer, TurnClient } from "./turn-client.ts";
import { type TurnFiles, turnFiles } from "./turn-files.ts";
import { itemOf, promptView } from "./views.ts";

export interface TurnRequest {
  thread?: string;
  /** Picks the agent for a thread, or refuses. It is asked again once the folder's lock is held. */
  chooseRunner(context: Context, thread: Thread): Promise<Runner>;
  /** Makes the prompt, once the thread's files are in place. */
  makePrompt(turn: ManagedTurn): PromptBody | Promise<PromptBody>;
}

/** An agent that can answer a prompt. */
export interface Runner {
  author: Author;
  /** What Forkpoint's own agent runs with. */
  configuration?: Configuration;
  /** The name of a hosted agent. */
  hosted?: string;
  /** Refuses a prompt with images, if it is known by now that they would not be seen. */
  requireImages?(turn: ManagedTurn): Promise<void>;
  /** Drives the turn until the agent has answered. A cancel or a failure is thrown. */
  run(turn: ManagedTurn): Promise<void>;
}

/** A runner's one way to the log and to clients. */
export class ManagedTurn extends Turn {
  /** Its signal is aborted when the turn is cancelled. */
  readonly context: Context;
  readonly client: TurnClient;
  readonly cancel: () => Promise<void>;
  readonly named: Set<string> | undefined;
  /** The thread's messages so far, inherited ones included, from where the latest summary left them whole. */
  messages: Message[] = [];
  #lastEarlierEvent: string | null = null;
  #files: TurnFiles | undefined;
  #view: TurnView | undefined;
  #usage = noUsage;
  #sequence = 0;
  #stopWatching: (() => void) | undefined;
  /** A call that has run, and whose result is not logged yet. */
  #unloggedCall: { body: ToolBody; measures: Measures } | undefined;
  /** Whether a call has ended since the step's opening capture. */
  #hasRunCalls = false;
  /** The step that is open in the folder. It opens and closes with a capture, under the folder's lock. */
  #step: Pick<SavedWork, "unsaved"> | undefined;

  constructor(
    folder: LockedFolder,
    thread: Thread,
    private readonly runner: Runner,
    { context, cancel }: Pick<ManagedTurn, "context" | "cancel">,
    private readonly backlog?: Backlog,
  ) {
    super(folder, { id: newId(), thread, author: runner.author }, sandboxKind(folder.workspace, thread));
    this.context = context;
    this.cancel = cancel;
    this.named = runner.hosted !== undefined && this.sandbox === "workspace" ? new Set() : undefined;
    this.client = new TurnClient(context);
  }

  get files(): TurnFiles {
    if (!this.#files) throw new Error("The turn's sandbox is not open yet.");
    return this.#files;
  }

  get view(): TurnView | undefined {
    return this.#view;
  }

  get isWriting(): boolean {
    return this.#step !== undefined;
  }

  /** Opens the sandbox, begins, lets the runner answer, ends, and releases. */
  async run(request: TurnRequest): Promise<TurnResult> {
    let outcome: TurnOutcome;
    try {
      this.#files = turnFiles(this, await openSandbox(this.context, this.thread, this.sandbox));
      await this.#begin(request);
      outcome = await this.#answer().catch((error: unknown) => ({
        status: "failed",
        error: toErrorValue(error),
      }));
      await this.backlog?.logged;
    } catch (error) {
      // Nobody could stop a first capture that outlived its request.
      if (this.backlog?.isHolding) void this.cancel();
      await this.backlog?.logged.catch(() => undefined);
      await this.#close({ status: "interrupted" });
      throw error;
    }
    const last = await this.#finish(outcome).catch(async (error: unknown) => {
      const end = (): Promise<void> => this.#finishAsFailed(toErrorValue(error));
      await end().catch(() => this.workspace.turns.endLater(end));
      throw error;
    });
    return resultOf(this, last);
  }

  /** The messages before `messages`. A long thread has many, so they are read only when those do not answer. */
  earlierMessages(): Promise<Message[]> {
    const { workspace, thread } = this;
    return readMessages(workspace, eventsBetween(workspace.history, thread.root, this.#lastEarlierEvent));
  }

  /** Tells every client what the turn is doing. */
  emit(change: TurnChange): void {
    if (this.backlog?.isHolding) return this.backlog.whenLogged(() => this.emit(change));
    if (!this.#view) return;
    const address = { thread: this.thread.id, turn: this.id, sequence: ++this.#sequence };
    const event = { ...this.workspace.secrets.hideInMessage(change), ...address };
    this.#view = applyTurnEvent(this.#view, event);
    this.workspace.clients.announce("turn", event);
  }

  override async record(
    content: MessageContent,
    measures: Measures = {},
    files?: Snapshot,
  ): Promise<Message[]> {
    const logged = await super.record(content, measures, files);
    this.messages.push(...logged);
    for (const message of logged) this.#show(message);
    if (measures.usage) {
      this.#usage = addUsage(this.#usage, measures.usage);
      this.emit({ type: "usage", usage: this.#usage });
    }
    return logged;
  }

  protected override async append(
    messages: NewMessage[],
    capture?: () => CaptureRecord | undefined,
  ): Promise<Message[]> {
    const held = this.backlog?.hold(messages);
    if (held) return held;
    await this.backlog?.logged;
    return super.append(messages, capture);
  }

  /** Logs a call's result. A scratch sandbox does not outlive a crash, so there the same write holds its changes. */
  async recordCall(body: ToolBody, measures: Measures, mayHaveWritten: boolean): Promise<void> {
    this.#hasRunCalls = true;
    this.#unloggedCall = { body, measures };
    const files =
      this.sandbox === "scratch" && mayHaveWritten ? await this.files.sandbox.snapshot() : undefined;
    await this.record({ kind: "tool", body }, measures, files);
    this.#unloggedCall = undefined;
  }

  /** A command can destroy anything, so what was saved while the calls before it ran is captured first. */
  async captureBeforeCommand(): Promise<void> {
    if (this.sandbox === "workspace" && this.#hasRunCalls) await this.files.capturePending();
  }

  /** Runs tools. What changed before is captured as the person's work, and what changes meanwhile as the agent's. */
  async step(work: () => Promise<void>, { onlyReads = false } = {}): Promise<void> {
    const opens = !(onlyReads && this.backlog?.isHolding);
    if (opens) await this.#openStep();
    try {
      await work();
    } finally {
      // A question opens one.
      if (opens || this.#step) await this.#closeStep();
    }
  }

  /** Whether an editor held text for the file that could not be saved when the step began. */
  hasUnsavedText(path: string): boolean {
    return this.#step?.unsaved.includes(path) ?? false;
  }

  /**
   * From inside a step, puts a question to the person. Undefined when nobody is there to answer.
   * A hosted agent may have other calls running meanwhile, or end before the answer comes.
   */
  async ask(
    about: Omit<Question, "id" | "thread">,
    { isStillWriting, signal }: { isStillWriting?: boolean; signal?: AbortSignal } = {},
  ): Promise<ApprovalAnswer | undefined> {
    if (!(await this.client.serving("approve"))) return undefined;
    await this.backlog?.logged;
    const question = { id: newId(), thread: this.thread.id, ...about };
    // A question can wait for hours, and what the person edits meanwhile is their own work.
    if (!isStillWriting) await this.#closeStep();
    this.emit({ type: "pause", pause: { type: "question", question } });
    this.workspace.clients.announce("changed", {});
    try {
      return await this.client.ask(question, signal);
    } finally {
      this.emit({ type: "pause" });
      this.workspace.clients.announce("changed", {});
      if (!isStillWriting) await this.#openStep();
    }
  }

  async #begin(request: TurnRequest): Promise<void> {
    const { workspace, thread, backlog } = this;
    const { client, signal } = this.context;
    const { history } = workspace;
    const start = await contextStart(workspace, thread);
    this.#lastEarlierEvent = start?.parent ?? null;
    this.messages = await readMessages(
      workspace,
      eventsBetween(history, start?.id ?? thread.root, thread.head),
    );
    const body = workspace.secrets.hideInMessage(await request.makePrompt(this));
    if (body.images?.length) await this.runner.requireImages?.(this);
    const configured = latestOn(history, thread, "configuration");
    const [inForce] = await readBodies(workspace, configured ? [configured] : [], "configuration");
    signal.throwIfAborted();
    const { configuration, hosted } = this.runner;
    const isNew = JSON.stringify(inForce) !== JSON.stringify(configuration);
    this.messages.push(
      ...(await this.begin({ body, author: client.author, hosted }, isNew ? configuration : undefined)),
    );
    if (backlog) backlog.whenLogged(() => this.#announceStart(body));
    else this.#announceStart(body);
  }

  #announceStart(body: PromptBody): void {
    const { workspace, thread, id, author } = this;
    const { hosted } = this.runner;
    const view: TurnView = {
      id,
      thread: thread.id,
      time: Date.now(),
      agent: author,
      ...promptView(body),
      outside: hosted === undefined ? undefined : { name: hosted, observed: false },
      items: [],
      usage: noUsage,
      before: thread.tip,
      changed: 0,
      live: { sequence: 0, text: "", reasoning: "" },
    };
    const started = { type: "started", view, thread: thread.id, turn: id, sequence: 0 } as const;
    for (const each of workspace.clients.all())
      each.notify("turn", { ...started, yours: each === this.context.client, request: this.context.request });
    this.#view = view;
    this.#stopWatching = workspace.onRecorded((records) => this.#showCaptures(records));
  }

  async #answer(): Promise<TurnOutcome> {
    try {
      await this.runner.run(this);
      return { status: "completed" };
    } catch (error) {
      if (this.context.signal.aborted) {
        // What the person had read when they stopped the answer stays part of the conversation.
        await this.backlog?.logged;
        const text = this.#view?.live?.text ?? "";
        if (text.trim()) await this.record({ kind: "answer", body: { text, calls: [], cut: "interrupted" } });
        return { status: "cancelled" };
      }
      const failure = toErrorValue(error);
      if (failure.code === "internal") console.error("A turn failed:", failure.message);
      return { status: "failed", error: failure };
    }
  }

  async #finish(outcome: TurnOutcome): Promise<CaptureRecord> {
    if (this.#unloggedCall) await this.recordCall(this.#unloggedCall.body, this.#unloggedCall.measures, true);
    if (this.#step) await this.#closeStep();
    // Whatever changed since the last step is the person's, and no part of the turn's own capture.
    await this.files.capturePending();
    const last = await this.end(outcome, (details) => this.files.capture(details));
    await this.#close(outcome);
    return last;
  }

  /** Room on the disk is worth waiting for. Files that cannot be captured for another reason are left pending. */
  async #finishAsFailed(error: ErrorValue): Promise<void> {
    const outcome = { status: "failed", error } as const;
    try {
      await this.#finish(outcome);
    } catch (cause) {
      if (isDiskFull(cause)) throw cause;
      await this.workspace.lock((folder) =>
        this.end(outcome, (details) => captureAtTip(folder, this.thread, details)),
      );
      await this.#close(outcome);
    }
  }

  async #close(outcome: TurnOutcome): Promise<void> {
    await this.#files?.sandbox
      .release()
      .catch((error: unknown) => console.error("Releasing a sandbox failed:", error));
    this.#stopWatching?.();
    this.release();
    this.emit({ type: "ended", capture: this.thread.tip ?? "", outcome });
  }

  /** Nobody else touches a scratch sandbox, so there is no work of the person's to capture there. */
  async #openStep(): Promise<void> {
    if (this.sandbox === "scratch") return;
    await this.backlog?.logged;
    await this.workspace.lock(async (folder) => (this.#step = await folder.saveAndCapture()));
    this.#hasRunCalls = false;
  }

  /** If the capture fails, the step stays open, so that its changes stay the agent's. */
  async #closeStep(): Promise<void> {
    if (this.sandbox === "scratch") await this.files.capturePending();
    else await this.workspace.lock((folder) => folder.capturePending().then(() => (this.#step = undefined)));
  }

  /** The live view lists the captures on the turn's thread, whoever makes them. */
  #showCaptures(records: LogRecord[]): void {
    for (const record of records)
      if (record.type === "capture" && record.thread === this.thread.id) this.#show(record);
  }

  #show(event: Message | CaptureRecord): void {
    const item = itemOf(event);
    if (item) this.emit({ type: "item", item });
  }
}

async function resultOf(
  { workspace, thread, id, view }: ManagedTurn,
  last: CaptureRecord,
): Promise<TurnResult> {
  const { before, items = [], usage = noUsage } = view ?? {};
  const { status, error } = last.outcome ?? {};
  if (error) throw new Failure(error.code, error.message, error.hint);
  const { changes } = await differences(workspace.objects, workspace.history.capture(before), last);
  return {
    status: status === "completed" ? status : "cancelled",
    thread: thread.name,
    turn: id,
    capture: last.id,
    text: items.filter((item) => item.kind === "answer").findLast(({ text }) => text !== "")?.text ?? "",
    usage,
    changes: fileChanges(changes),
  };
}
