import type { Thread } from "../../history/thread.ts";
import { agentTitles } from "../../protocol/agents.ts";
import type { Author, CaptureRecord } from "../../protocol/records.ts";
import { gitOfFolder } from "../../workspace/git/heads.ts";
import { chooseName, freshThread, nextCapture, person } from "../../workspace/records.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { type Conversation, originOf } from "./conversations.ts";

/** Another agent works on whatever the folder holds, so its thread has to come to the files. Run these in the queue. */

/** The thread for a conversation's next turn: a fork of it that the folder is on, its last one, or a new one. */
export async function threadFor(
  workspace: Workspace,
  conversation: Conversation,
  start: { present: CaptureRecord; author: Author },
): Promise<Thread> {
  const { history, turns } = workspace;
  const { agent, id, prompts } = conversation;
  const isFree = (thread: Thread): boolean => thread.status !== "abandoned" && !turns.onThread(thread.id);
  const { current } = history;
  const origin = originOf(history, current)?.settings.external;
  const isOwnFork =
    origin?.agent === agent &&
    origin.conversation === id &&
    (current.agent?.type !== "agent" || current.agent.name === agentTitles[agent]);
  const known = [isOwnFork ? current : undefined, history.thread(prompts.at(-1)?.thread)];
  const thread = known.find((candidate) => candidate && isFree(candidate));
  if (thread) return thread;
  const [made] = await workspace.record(() => [
    freshThread(start.present, {
      name: chooseName(history, undefined, agent),
      author: start.author,
      settings: { external: { agent, conversation: id } },
    }),
  ]);
  return history.thread(made.id) ?? current;
}

/** Makes a thread current without writing a file. What the folder has and its tip lacks is carried to it. */
export async function moveFolderTo(workspace: Workspace, thread: Thread): Promise<void> {
  const { history, turns } = workspace;
  const { present } = history;
  if (!present || (history.current === thread && present.id === thread.tip)) return;
  const tip = history.capture(thread.tip);
  const turn = turns.onThread(thread.id)?.id;
  const isThere =
    tip === present || (turn && tip?.tree === present.tree && tip.git?.commit === present.git?.commit);
  await workspace.record(() => {
    const details = {
      author: turn ? present.author : person,
      turn,
      git: gitOfFolder(workspace),
      notesFrom: present.id,
    };
    const carry = isThere
      ? undefined
      : nextCapture(workspace, thread, present, { kind: "carry", ...details });
    const capture = carry?.id ?? thread.tip;
    return [
      ...(carry ? [carry] : []),
      { ...history.journal.position, type: "position", thread: thread.id, capture },
    ];
  });
}
