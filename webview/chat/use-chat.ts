import { useLayoutEffect, useReducer } from "preact/hooks";
import { type ChatState, type ChatUpdate, withTurnEvent } from "../../server/protocol/panels/chat-state.ts";
import type { TurnView } from "../../server/protocol/turn-view.ts";
import { extension } from "./extension.ts";

interface Shown {
  state?: ChatState;
  turns: TurnView[];
}

/** What the extension last said. A turn that did not change keeps its identity, and so is not drawn again. */
export function useChat(): Shown {
  const [shown, apply] = useReducer(updated, { turns: [] });
  useLayoutEffect(() => {
    extension.act("ready", {});
    return extension.listen(apply);
  }, []);
  return shown;
}

function updated(shown: Shown, update: ChatUpdate): Shown {
  if (update.type === "events") return { ...shown, turns: update.events.reduce(withTurnEvent, shown.turns) };
  if (update.type !== "state") return shown;
  const known = new Map(shown.turns.map((turn) => [turn.id, turn]));
  const turns = update.turns.flatMap((turn) => (typeof turn === "string" ? (known.get(turn) ?? []) : turn));
  return { state: update.state, turns };
}
