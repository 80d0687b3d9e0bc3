/**
 * A turn of an agent that the user runs, which Forkpoint learns of through hooks. That agent works on whatever the
 * folder holds, so the turn's thread is made current before each of its captures.
 */
import type { Scan } from "../files/directory.ts";
import type { Thread } from "../history/thread.ts";
import { agentTitles } from "../protocol/agents.ts";
import type { MessageContent } from "../protocol/conversation.ts";
import { isDiskFull } from "../protocol/errors.ts";
import type { Author, MessageRecord, TurnOutcome } from "../protocol/records.ts";
import { gitOfFolder } from "../workspace/git/heads.ts";
import { always, type FolderCapture, type LockedFolder } from "../workspace/locked-folder.ts";
import { hasEdits } from "../workspace/pending-changes.ts";
import { newId, nextCapture, person } from "../workspace/records.ts";
import { authorOfChanges } from "../workspace/running-turns.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { captureAtTip, Turn, type TurnIdentity, unfinishedTurns } from "./turn.ts";

const IDLE_SECONDS = 600;

/** What the log says of the turn's prompt, to tell a later event of the same turn. */
type ObservedPrompt = Pick<MessageRecord, "time"> & NonNullable<MessageRecord["external"]>;

export class ObservedTurn extends Turn {
  readonly external = true;
  /** No hook says when the agent starts or stops writing. */
  readonly isWriting = true;
  readonly named = new Set<string>();
  /** Its latest tool call or answer, to tell a repeat of an event that has no id. */
  latest: string | undefined;
  /** Its agent has given its answer, and the turn is open only for its subagents. */
  hasAnswered = false;
  /** Whether each of its calls named the files that it used. */
  #namesItsFiles = true;
  #isReopened = false;
  #idleTimer: NodeJS.Timeout | undefined;

  private constructor(
    folder: LockedFolder,
    identity: TurnIdentity,
    readonly prompt: ObservedPrompt,
  ) {
    super(folder, identity, "workspace");
  }

  static async begin(
    folder: LockedFolder,
    { thread, author }: Pick<TurnIdentity, "thread" | "author">,
    { text, external }: { text: string; external: NonNullable<MessageRecord["external"]> },
  ): Promise<ObservedTurn> {
    await switchThread(folder, thread);
    const turn = new ObservedTurn(folder, { id: newId(), thread, author }, { ...external, time: Date.now() });
    await turn.begin({ body: { text }, author: person, external });
    await turn.keepOpen(folder);
    return turn;
  }

  /** Goes on with a turn that has ended, which then ends with another capture. */
  static reopen(
    folder: LockedFolder,
    { thread, author }: Pick<TurnIdentity, "thread" | "author">,
    { turn: id, label, external, time }: MessageRecord,
  ): ObservedTurn | undefined {
    if (!external) return undefined;
    const turn = new ObservedTurn(folder, { id, thread, author, label }, { ...external, time });
    turn.hasAnswered = turn.#isReopened = true;
    return turn;
  }

  /** At a host's start. These turns go on without a host, so each is still open unless it has been idle. */
  static async resumeAll(folder: LockedFolder): Promise<void> {
    for (const { prompt, time, ...identity } of unfinishedTurns(folder.workspace.history)) {
      if (!prompt?.external) continue;
      const name = agentTitles[prompt.external.agent];
      const isOwn = identity.author.type === "agent" && identity.author.name === name;
      const author: Author = isOwn ? identity.author : { type: "agent", name };
      const turn = new ObservedTurn(
        folder,
        { ...identity, author },
        { ...prompt.external, time: prompt.time },
      );
      await turn.keepOpen(folder, time);
    }
  }

  /** An agent that was interrupted sends no more events, so each event only puts off the turn's end for a while. */
  async keepOpen(folder: LockedFolder, lastEventTime = Date.now()): Promise<void> {
    const { workspace } = this;
    const seconds = Number(process.env.FORKPOINT_AGENT_IDLE_SECONDS) || IDLE_SECONDS;
    const left = lastEventTime + seconds * 1000 - Date.now();
    workspace.turns.noteActivity(this);
    clearTimeout(this.#idleTimer);
    if (left <= 0) return this.#expire(folder);
    const timer = setTimeout(() => {
      if (workspace.activity.stopping.aborted) return;
      workspace.inBackground("Closing an idle turn", () =>
        workspace.lock((later) => (this.#idleTimer === timer ? this.#expire(later) : undefined)),
      );
    }, left);
    this.#idleTimer = timer.unref();
  }

  /** Logs a tool call, and captures what changed as this agent's work. */
  async step(
    folder: LockedFolder,
    call: MessageContent | undefined,
    paths: string[],
  ): Promise<FolderCapture> {
    this.#namesItsFiles &&= paths.length > 0;
    for (const path of paths) this.named.add(path);
    await switchThread(folder, this.thread);
    // Logged between the scan and the capture, the call's sync to disk also covers the files, and the agent waits for one.
    const when = async (scan: Scan): Promise<boolean> => {
      if (call) await this.record(call);
      return hasEdits(this.workspace, scan);
    };
    return folder.capturePending({ author: this.author, when, only: this.#ownFiles(paths.length > 0) });
  }

  async answer(text: string | undefined): Promise<void> {
    if (text && this.latest !== text) await this.record({ kind: "answer", body: { text, calls: [] } });
    this.latest = text;
  }

  /** Ends the turn as its agent reports, with what changed as the agent's work. */
  async finish(folder: LockedFolder, status: TurnOutcome["status"], answer?: string): Promise<void> {
    const end = async (locked: LockedFolder): Promise<void> => {
      if (!this.workspace.turns.all().includes(this)) return;
      await this.answer(answer);
      await switchThread(locked, this.thread);
      await this.end({ status }, (details) =>
        locked.capture(details, { when: always, only: this.#ownFiles(this.#namesItsFiles) }),
      );
      this.release();
    };
    await end(folder).catch((error: unknown) => {
      // The agent has ended the turn, and will not say so again.
      if (isDiskFull(error))
        this.workspace.turns.endLater(() => this.workspace.lock(end).catch(rethrowIfDiskFull));
      throw error;
    });
  }

  /** Ends the turn without word from its agent. What changed since its last event is no observed agent's work. */
  async breakOff(folder: LockedFolder, status: TurnOutcome["status"]): Promise<void> {
    await switchThread(folder, this.thread);
    const managed = this.workspace.turns.inFolder().filter(({ external }) => !external);
    await folder.capturePending({ author: authorOfChanges(managed, this.thread) });
    await this.#endAtTip(folder, status);
  }

  cancel(): Promise<void> {
    return this.workspace.lock(async (folder) => {
      if (this.workspace.turns.all().includes(this)) await this.breakOff(folder, "cancelled");
      await switchToTurnThread(folder);
    });
  }

  protected override release(): void {
    clearTimeout(this.#idleTimer);
    this.#idleTimer = undefined;
    super.release();
  }

  /** While another agent or the person works in the folder too, a change to any other file is left pending as theirs. */
  #ownFiles(areKnown: boolean): ReadonlySet<string> | undefined {
    return areKnown && (this.#isReopened || this.workspace.turns.inFolder().length > 1)
      ? this.named
      : undefined;
  }

  async #expire(folder: LockedFolder): Promise<void> {
    await this.#endAtTip(folder, "interrupted");
    await switchToTurnThread(folder);
  }

  async #endAtTip(folder: LockedFolder, status: TurnOutcome["status"]): Promise<void> {
    const isDone = this.hasAnswered && status === "interrupted";
    await this.end({ status: isDone ? "completed" : status }, (details) =>
      captureAtTip(folder, this.thread, details),
    );
    this.release();
  }
}

export function observedTurns({ turns }: Workspace): ObservedTurn[] {
  return turns.all().filter((turn) => turn instanceof ObservedTurn);
}

/** Captures land on the current thread, so it has to be that of a running turn: a managed one, if there is one. */
export async function switchToTurnThread(folder: LockedFolder): Promise<void> {
  const { history, turns } = folder.workspace;
  const running = turns.inFolder();
  const turn =
    running.find(({ external }) => !external) ?? turns.onThread(history.current.id) ?? running.at(-1);
  if (turn?.sandbox === "workspace") await switchThread(folder, turn.thread);
}

/** Makes a thread current without writing a file. What the folder has and the thread's tip lacks is carried to it. */
async function switchThread(folder: LockedFolder, thread: Thread): Promise<void> {
  const { workspace } = folder;
  const { history, turns } = workspace;
  const { present } = history;
  if (!present || (history.current === thread && present.id === thread.tip)) return;
  const tip = history.capture(thread.tip);
  const turn = turns.onThread(thread.id)?.id;
  const isThere =
    tip === present || (turn && tip?.tree === present.tree && tip.git?.commit === present.git?.commit);
  await folder.record(() => {
    const details = {
      author: turn ? present.author : person,
      turn,
      git: gitOfFolder(workspace),
      notesFrom: present.id,
    };
    const carry = isThere
      ? undefined
      : nextCapture(workspace, thread, present, { kind: "carry", ...details });
    return [
      ...(carry ? [carry] : []),
      { ...history.journal.position, type: "position", thread: thread.id, capture: carry?.id ?? thread.tip },
    ];
  });
}

/** After any other failure the turn is left to expire. */
function rethrowIfDiskFull(error: unknown): void {
  if (isDiskFull(error)) throw error;
}
