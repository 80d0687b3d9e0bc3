import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { AgentOptions } from "../../server/protocol/hosted-agents.ts";
import type { Attached } from "../../server/protocol/panels/chat.ts";
import { Icon } from "../page/controls.tsx";
import { report } from "../page/problems.ts";
import { chipName } from "./chip.tsx";
import { isSendKey } from "./draft.ts";
import { extension } from "./extension.ts";

/** One row of the list above the text box. */
export interface Suggestion {
  icon: string;
  name: string;
  detail: string;
  pick: () => void;
}

interface Suggestions {
  offered: Suggestion[];
  active: number;
  activeId: string | undefined;
  /** True when the key was for the list. */
  handleKey: (event: KeyboardEvent) => boolean;
}

/** A search starts a process, so it waits for a pause in the typing. */
const PAUSE_MS = 60;

/** What the `@word` that is being typed could stand for. */
export function useMentions(query: string | undefined, pick: (picked: Attached) => void): Suggestion[] {
  const [found, setFound] = useState<Attached[]>([]);

  useEffect(() => {
    if (query === undefined) return setFound([]);
    let wanted = true;
    const show = (answer: Attached[]): void => {
      if (wanted) setFound(answer);
    };
    const timer = setTimeout(() => void extension.ask("mentions", { query }).then(show, report), PAUSE_MS);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [query]);

  // Until the next answer comes, the last one is narrowed, so that Enter never picks what no longer fits.
  const typed = query?.toLowerCase();
  const offered = found.filter(
    ({ path, selected }) =>
      typed !== undefined && (selected ? "selection" : path.toLowerCase()).includes(typed),
  );
  return offered.map((each) => ({
    icon: each.selected ? "selection" : "file",
    name: chipName({ path: each.path, lines: each.selected }),
    detail: each.selected ? "selection" : each.path.slice(0, Math.max(0, each.path.lastIndexOf("/"))),
    pick: () => pick(each),
  }));
}

/** The hosted agent's slash commands that start like the one being typed. */
export function commandsFor(
  text: string,
  commands: AgentOptions["commands"],
  pick: (text: string) => void,
): Suggestion[] {
  return commands
    .filter(({ name }) => text !== "" && `/${name}`.startsWith(text))
    .map(({ name, description }) => ({
      icon: "terminal",
      name: `/${name}`,
      detail: description,
      pick: () => pick(`/${name} `),
    }));
}

export function useSuggestions(offered: Suggestion[]): Suggestions {
  const [chosen, choose] = useState(0);
  useEffect(() => choose(0), [offered.map(({ name }) => name).join()]);
  const active = Math.min(chosen, offered.length - 1);

  function handleKey(event: KeyboardEvent): boolean {
    const picked = offered[active];
    if (!picked) return false;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) choose((active + step + offered.length) % offered.length);
    else if (event.key === "Tab" || isSendKey(event)) picked.pick();
    else return false;
    return true;
  }

  return { offered, active, activeId: active < 0 ? undefined : `mention-${active}`, handleKey };
}

export function SuggestionList({
  suggestions: { offered, active },
  label,
}: {
  suggestions: Suggestions;
  label: string;
}): VNode | null {
  if (offered.length === 0) return null;
  return (
    <ul class="mentions" role="listbox" aria-label={label} onMouseDown={(event) => event.preventDefault()}>
      {offered.map((each, index) => (
        <li
          key={index}
          id={`mention-${index}`}
          ref={index === active ? keepInView : undefined}
          class="row"
          role="option"
          aria-selected={index === active}
          onClick={each.pick}
        >
          <Icon name={each.icon} />
          <span class="name clipped">{each.name}</span>
          <span class="place clipped">{each.detail}</span>
        </li>
      ))}
    </ul>
  );
}

function keepInView(row: HTMLElement | null): void {
  row?.scrollIntoView({ block: "nearest" });
}
