import type { Graph } from "../../protocol/operations/captures.ts";
import type { Context } from "../../workspace/context.ts";
import { describeCapture, describeThread } from "../../workspace/describe.ts";

export function graph({ workspace }: Context): Graph {
  const { history } = workspace;
  return {
    captures: history.captures.map((capture) => describeCapture(history, capture)),
    threads: history.threads().map((thread) => describeThread(workspace, thread)),
    position: history.present?.id ?? null,
  };
}
