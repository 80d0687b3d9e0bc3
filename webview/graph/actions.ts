import { common, runCommand } from "../page/bridge.ts";
import type { Action } from "../page/controls.tsx";
import type { MenuGroups } from "../page/menu.tsx";
import type { Picked } from "./list.tsx";
import type { Row } from "./rows.ts";

interface Actions {
  fork: Action;
  goto: Action;
  all: MenuGroups;
}

/** What can be done from a capture, and with the threads that end at it. */
export function actionsOf({ capture, thread, tips }: Row, pick: (picked: Picked) => void): Actions {
  const { id, changed, parent } = capture;
  const target = { thread: thread?.id, capture: id };
  const fork = { title: "Fork from Here", run: () => runCommand("fork", target) };
  const goto = { title: "Go Here", run: () => runCommand("goto", target) };
  const ofTips = tips.slice(0, 3).map(({ id: tip, name, status, running }) => {
    const action = (title: string, command: "goto" | "ship" | "drop" | "reopen" | "stop"): Action => ({
      title,
      run: () => runCommand(command, { thread: tip }),
    });
    if (running) return [action(`Stop ${name}`, "stop")];
    return [
      tip !== thread?.id && action(`Go to ${name}`, "goto"),
      status !== "shipped" && action(`Ship ${name}`, "ship"),
      status === "abandoned" ? action(`Reopen ${name}`, "reopen") : action(`Drop ${name}…`, "drop"),
    ];
  });
  const all = [
    [fork, goto, { title: "Try Several Ways from Here…", run: () => runCommand("tryWays", target) }],
    [
      { title: "Show Chat", run: () => common.act("look", target) },
      changed > 0 &&
        parent !== null && { title: "Open Changes", run: () => runCommand("diff", { capture: id }) },
      { title: "Select for Compare", run: () => pick({ selected: id, other: id }) },
    ],
    ...ofTips,
    [{ title: "Copy Capture Id", run: () => common.act("copy", { text: id }) }],
  ];
  return { fork, goto, all };
}
