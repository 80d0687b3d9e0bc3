import { turnUpTo } from "../../history/lineage.ts";
import { ExternalTurn } from "../../turns/observed-turn.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { conversationsOf } from "./conversations.ts";
import { refreshLauncher } from "./launcher.ts";

/** At a host's start. Another agent's turn goes on without a host, so it is open still unless it has been idle. */
export async function resumeAgents(workspace: Workspace): Promise<void> {
  const { history, queue } = workspace;
  workspace.inBackground("Updating the hooks' launcher", () => refreshLauncher(workspace.home));
  for (const thread of history.threads()) {
    const head = history.event(thread.head);
    if (head?.thread !== thread.id || head.kind === "turn") continue;
    const events = turnUpTo(history, head);
    const [prompt] = events;
    if (prompt?.type !== "message" || !prompt.external) continue;
    const conversation = workspace
      .state(conversationsOf)
      .get(prompt.external.agent, prompt.external.conversation);
    const turn = new ExternalTurn(workspace, thread, conversation, prompt);
    const author = events.findLast(({ kind }) => kind === "tool" || kind === "answer")?.author;
    if (author?.type === "agent") turn.author = author;
    await queue.run(() => turn.heardAt(head.time));
  }
}
