import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Attached } from "../../server/protocol/panels/chat.ts";
import { Icon } from "../page/controls.tsx";
import { report } from "../page/problems.ts";
import { chipName } from "./chip.tsx";
import { isSendKey } from "./draft.ts";
import { extension } from "./extension.ts";

interface Mentions {
  offered: Attached[];
  active: number;
  activeId: string | undefined;
  pick: (picked: Attached) => void;
  /** True when the key was for the list. */
  handleKey: (event: KeyboardEvent) => boolean;
}

/** A search starts a process, so it waits for a pause in the typing. */
const PAUSE_MS = 60;

/** What the `@word` that is being typed could stand for. */
export function useMentions(query: string | undefined, pick: Mentions["pick"]): Mentions {
  const [found, setFound] = useState<Attached[]>([]);
  const [chosen, choose] = useState(0);

  useEffect(() => {
    if (query === undefined) return setFound([]);
    let wanted = true;
    const show = (answer: Attached[]): void => {
      if (!wanted) return;
      setFound(answer);
      choose(0);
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
  const active = Math.min(chosen, offered.length - 1);

  function handleKey(event: KeyboardEvent): boolean {
    const picked = offered[active];
    if (!picked) return false;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) choose((active + step + offered.length) % offered.length);
    else if (event.key === "Tab" || isSendKey(event)) pick(picked);
    else return false;
    return true;
  }

  return { offered, active, activeId: active < 0 ? undefined : `mention-${active}`, pick, handleKey };
}

export function MentionList({ mentions: { offered, active, pick } }: { mentions: Mentions }): VNode | null {
  if (offered.length === 0) return null;
  return (
    <ul
      class="mentions"
      role="listbox"
      aria-label="Files to mention"
      onMouseDown={(event) => event.preventDefault()}
    >
      {offered.map((each, index) => (
        <li
          key={index}
          id={`mention-${index}`}
          ref={index === active ? keepInView : undefined}
          class="row"
          role="option"
          aria-selected={index === active}
          onClick={() => pick(each)}
        >
          <Icon name={each.selected ? "selection" : "file"} />
          <span class="name clipped">{chipName({ path: each.path, lines: each.selected })}</span>
          <span class="place clipped">
            {each.selected ? "selection" : each.path.slice(0, Math.max(0, each.path.lastIndexOf("/")))}
          </span>
        </li>
      ))}
    </ul>
  );
}

function keepInView(row: HTMLElement | null): void {
  row?.scrollIntoView({ block: "nearest" });
}
