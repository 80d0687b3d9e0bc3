/**
 * The life of every turn, whichever agent has it:
 *
 *     claim the thread ─▶ begin: log the prompt ─▶ record messages, capture steps ─▶ end: one capture ─▶ release
 *
 * A `ManagedTurn` is one that Forkpoint starts, streams and can stop. An `ObservedTurn` is one that hooks report.
 * A turn that its host did not live to end is ended by the next host.
 */
import { rmSync } from "node:fs";
import { locate, splitPath } from "../files/paths.ts";
import { isTemporaryName } from "../files/staging.ts";
import type { History } from "../history/history.ts";
import { turnUpTo } from "../history/lineage.ts";
import type { Thread } from "../history/thread.ts";
import type { Configuration, Message, MessageContent, PromptBody } from "../protocol/conversation.ts";
import type { Author, CaptureRecord, MessageRecord, TurnOutcome } from "../protocol/records.ts";
import type { Snapshot } from "../protocol/snapshot.ts";
import { always, type LockedFolder } from "../workspace/locked-folder.ts";
import { isAtTipOf } from "../workspace/position.ts";
import { type CaptureDetails, countAhead, nextCapture } from "../workspace/records.ts";
import type { RunningTurn } from "../workspace/running-turns.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { appendMessages, type NewMessage, promptLabel } from "./messages.ts";

export interface TurnIdentity {
  id: string;
  thread: Thread;
  author: Author;
  /** What its last capture is called. */
  label?: string;
}

export type Measures = Pick<MessageRecord, "usage" | "durationMs">;

/** Makes a turn's last capture, from whichever files it is to hold. */
type Capturer<Result> = (details: CaptureDetails) => Promise<Result>;

export abstract class Turn implements RunningTurn {
  readonly workspace: Workspace;
  readonly id: string;
  readonly thread: Thread;
  author: Author;
  label: string | undefined;
  abstract readonly isWriting: boolean;

  /** Claims the thread, and the folder too if the turn works there. It takes the lock, so that no goto is under way. */
  protected constructor(
    folder: LockedFolder,
    { id, thread, author, label }: TurnIdentity,
    readonly sandbox: RunningTurn["sandbox"],
  ) {
    this.workspace = folder.workspace;
    this.id = id;
    this.thread = thread;
    this.author = author;
    this.label = label;
    this.workspace.turns.add(this);
  }

  /** Logs the prompt, after the configuration if that is new. From here on, the turn has to end with a capture. */
  protected async begin(
    prompt: { body: PromptBody } & Pick<MessageRecord, "author" | "external" | "hosted">,
    configuration?: Configuration,
  ): Promise<Message[]> {
    const { id: turn, author } = this;
    this.label = promptLabel(
      `${prompt.body.retry ? "Tried again: " : ""}${this.workspace.secrets.hide(prompt.body.text)}`,
    );
    const messages: NewMessage[] = [{ kind: "prompt", ...prompt, turn }];
    if (configuration) messages.unshift({ kind: "configuration", body: configuration, turn, author });
    try {
      return await this.append(messages);
    } catch (error) {
      this.release();
      throw error;
    }
  }

  /** Logs an answer, a tool call, a notice or a summary, and in the same write a step with `files`. */
  async record(content: MessageContent, measures: Measures = {}, files?: Snapshot): Promise<Message[]> {
    const { workspace, thread, id: turn, author } = this;
    const capture = (): CaptureRecord | undefined =>
      files && files.tree !== workspace.history.capture(thread.tip)?.tree
        ? nextCapture(workspace, thread, files, { kind: "step", turn, author })
        : undefined;
    if (files) await countAhead(workspace, workspace.history.event(thread.head), files);
    return this.append([{ ...content, ...measures, turn, author }], capture);
  }

  protected append(messages: NewMessage[], capture?: () => CaptureRecord | undefined): Promise<Message[]> {
    return appendMessages(this.workspace, this.thread, messages, capture);
  }

  abstract cancel(): Promise<void>;

  protected end<Result>(outcome: TurnOutcome, capture: Capturer<Result>): Promise<Result> {
    return endTurn(this, this.workspace.turns.isMixed(this) ? { ...outcome, mixed: true } : outcome, capture);
  }

  /** Frees the thread and the folder for other work. */
  protected release(): void {
    this.workspace.turns.remove(this);
  }
}

function endTurn<Result>(
  turn: TurnIdentity,
  outcome: TurnOutcome,
  capture: Capturer<Result>,
): Promise<Result> {
  return capture({ kind: "turn", turn: turn.id, author: turn.author, label: turn.label, outcome });
}

/** Makes a capture with the files of the thread's last one, for a turn whose later changes cannot be known. */
export async function captureAtTip(
  folder: LockedFolder,
  thread: Thread,
  details: CaptureDetails,
): Promise<void> {
  const { workspace } = folder;
  await folder.record(() => {
    const tip = workspace.history.capture(thread.tip);
    if (!tip) return [];
    const capture = nextCapture(workspace, thread, tip, details);
    const position = { type: "position", thread: thread.id, capture: capture.id } as const;
    return isAtTipOf(workspace, thread) ? [capture, position] : [capture];
  });
}

/** A turn that the log holds without its end. */
export interface UnfinishedTurn extends TurnIdentity {
  prompt: MessageRecord | undefined;
  /** The time of its last event. */
  time: number;
}

export function unfinishedTurns(history: History): UnfinishedTurn[] {
  return history.threads().flatMap((thread) => {
    const head = history.event(thread.head);
    if (head?.thread !== thread.id || !head.turn || head.kind === "turn") return [];
    const events = turnUpTo(history, head);
    const prompt = events.find((event): event is MessageRecord => event.kind === "prompt");
    const author =
      events.findLast((event) => event.type === "message" && event.author.type === "agent")?.author ??
      thread.agent ??
      head.author;
    return { id: head.turn, thread, author, label: prompt?.label, prompt, time: head.time };
  });
}

/** At a host's start, ends each turn that died with the host before. An observed turn did not, since its agent runs on. */
export async function endInterruptedTurns(folder: LockedFolder): Promise<void> {
  const { workspace } = folder;
  for (const turn of unfinishedTurns(workspace.history).filter(({ prompt }) => !prompt?.external)) {
    await endTurn(turn, { status: "interrupted" }, async (details) => {
      if (isAtTipOf(workspace, turn.thread)) await removeTemporaryFiles(folder);
      // That scan may have found git on another branch, and taken the folder to that branch's thread.
      if (isAtTipOf(workspace, turn.thread)) await folder.capture(details, { when: always });
      else await captureAtTip(folder, turn.thread, details);
    });
  }
}

/** A file tool that was killed between its write and its rename leaves one. Its call is in the log. */
async function removeTemporaryFiles(folder: LockedFolder): Promise<void> {
  const { gitFollower, root } = folder.workspace;
  for (const { path } of (await gitFollower.scan(folder)).skipped) {
    if (isTemporaryName(splitPath(path).name)) rmSync(locate(root, path), { recursive: true, force: true });
  }
}
