import type { Scan } from "../files/directory.ts";
import type { Thread } from "../history/thread.ts";
import type { Conversation } from "../operations/agents/conversations.ts";
import { moveFolderTo } from "../operations/agents/placing.ts";
import { agentTitles } from "../protocol/agents.ts";
import type { MessageContent } from "../protocol/conversation.ts";
import type { Author, MessageRecord, TurnOutcome } from "../protocol/records.ts";
import { always, captureFolder, capturePending, type FolderCapture } from "../workspace/capture-folder.ts";
import { hasEdits } from "../workspace/pending-changes.ts";
import { isVisiting } from "../workspace/position.ts";
import { type CaptureDetails, nextCapture } from "../workspace/records.ts";
import type { RunningTurn } from "../workspace/running-turns.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { appendMessages } from "./messages.ts";

const IDLE_SECONDS = 600;

/** An open turn of another agent, which Forkpoint only hears about. Call all but `cancel` in the folder's queue. */
export class ExternalTurn implements RunningTurn {
  readonly id: string;
  readonly thread: string;
  readonly sandbox = "workspace";
  readonly external = true;
  readonly hint: string;
  author: Extract<Author, { type: "agent" }>;
  acting = true;
  /** Its latest tool call or answer, to tell a repeat of an event that has no id. */
  latest: string | undefined;
  #idle: NodeJS.Timeout | undefined;

  constructor(
    private readonly workspace: Workspace,
    private readonly home: Thread,
    readonly conversation: Conversation,
    readonly prompt: MessageRecord,
  ) {
    const name = agentTitles[conversation.agent];
    this.id = prompt.turn;
    this.thread = home.id;
    this.author = { type: "agent", name };
    this.hint = `Wait for it, or to go on anyway close it with \`forkpoint cancel\`, which does not stop ${name} itself.`;
    workspace.turns.add(this);
  }

  /** An interrupted agent sends no more events, so each one only puts off the turn's end for a while. */
  async heardAt(time: number): Promise<void> {
    const { workspace } = this;
    const left =
      time + (Number(process.env.FORKPOINT_AGENT_IDLE_SECONDS) || IDLE_SECONDS) * 1000 - Date.now();
    clearTimeout(this.#idle);
    if (left <= 0) return this.#expire();
    const timer = setTimeout(() => {
      if (workspace.activity.stopping.aborted) return;
      const expire = (): Promise<void> | undefined => (this.#idle === timer ? this.#expire() : undefined);
      workspace.inBackground("Closing an idle turn", () => workspace.queue.run(expire));
    }, left);
    this.#idle = timer.unref();
  }

  async say(content: MessageContent): Promise<void> {
    await appendMessages(this.workspace, this.home, [{ ...content, turn: this.id, author: this.author }]);
  }

  /** Logs a tool call, and captures what changed as this agent's work. */
  async step(call: MessageContent | undefined): Promise<FolderCapture> {
    const { workspace } = this;
    await this.#takeFolder();
    // Logged between the scan and the capture, the call's sync to disk also covers the files, and the agent waits for one.
    const when = async (scan: Scan): Promise<boolean> => {
      if (call) await this.say(call);
      return hasEdits(workspace, scan);
    };
    return captureFolder(workspace, { kind: "step", author: this.author }, { when });
  }

  /** Ends it as the agent says, with what changed as its work. */
  async end(status: TurnOutcome["status"]): Promise<void> {
    await this.#takeFolder();
    await captureFolder(this.workspace, this.#ending(status), { when: always });
    this.#leave();
  }

  /** Ends it without word from the agent. What changed since its last event is then the person's. */
  async breakOff(status: TurnOutcome["status"]): Promise<void> {
    await this.#takeFolder();
    this.acting = false;
    await capturePending(this.workspace);
    await this.#endAtTip(status);
  }

  cancel(): Promise<void> {
    const { queue, turns } = this.workspace;
    return queue.run(async () => {
      if (turns.all().includes(this)) await this.breakOff("cancelled");
      await settleFolder(this.workspace);
    });
  }

  async #expire(): Promise<void> {
    await this.#endAtTip("interrupted");
    await settleFolder(this.workspace);
  }

  async #endAtTip(status: TurnOutcome["status"]): Promise<void> {
    const { workspace, home } = this;
    const { history } = workspace;
    await workspace.record(() => {
      const tip = history.capture(home.tip);
      if (!tip) return [];
      const capture = nextCapture(workspace, home, tip, this.#ending(status));
      const isHere = history.current === home && !isVisiting(workspace);
      return isHere ? [capture, { type: "position", thread: home.id, capture: capture.id }] : [capture];
    });
    this.#leave();
  }

  /** Of several agents at work, a change is taken to be that of the one last heard from. */
  async #takeFolder(): Promise<void> {
    for (const turn of externalTurns(this.workspace)) turn.acting = turn === this;
    await moveFolderTo(this.workspace, this.home);
  }

  #ending(status: TurnOutcome["status"]): CaptureDetails {
    return {
      kind: "turn",
      turn: this.id,
      author: this.author,
      label: this.prompt.label,
      outcome: { status },
    };
  }

  #leave(): void {
    clearTimeout(this.#idle);
    this.#idle = undefined;
    this.workspace.turns.remove(this);
  }
}

export function externalTurns({ turns }: Workspace): ExternalTurn[] {
  return turns.all().filter((turn) => turn instanceof ExternalTurn);
}

/** Captures land on the current thread, so it has to be that of a turn at work: Forkpoint's own, if one is. */
export async function settleFolder(workspace: Workspace): Promise<void> {
  const { history, turns } = workspace;
  const working = turns.inFolder();
  const turn =
    working.find((each) => !(each instanceof ExternalTurn)) ??
    turns.onThread(history.current.id) ??
    working.at(-1);
  const thread = history.thread(turn?.thread);
  if (turn?.sandbox !== "workspace" || !thread) return;
  if (turn instanceof ExternalTurn) turn.acting = true;
  await moveFolderTo(workspace, thread);
}
