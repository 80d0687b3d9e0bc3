import { type ComponentChildren, Fragment, type VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Action, Icon, moveFocus } from "./controls.tsx";

/** Actions in groups, with a line between the groups. */
export type MenuGroups = (Action | false | undefined)[][];

interface MenuButtonProps {
  title: string;
  groups: MenuGroups;
  /** By default, three dots. */
  children?: ComponentChildren;
}

export function MenuButton({ title, groups, children }: MenuButtonProps): VNode {
  const [anchor, setAnchor] = useState<DOMRect>();
  return (
    <>
      <button
        type="button"
        class="icon-button"
        aria-label={title}
        title={title}
        aria-haspopup="menu"
        aria-expanded={anchor !== undefined}
        onClick={({ currentTarget }) => setAnchor(currentTarget.getBoundingClientRect())}
      >
        {children ?? <Icon name="ellipsis" />}
      </button>
      {anchor && <Menu title={title} groups={groups} anchor={anchor} close={() => setAnchor(undefined)} />}
    </>
  );
}

interface MenuProps {
  title: string;
  groups: MenuGroups;
  /** What it opens under, or above where there is no room. */
  anchor: DOMRect;
  close: () => void;
}

const MARGIN = 4;

export function Menu({ title, groups, anchor, close }: MenuProps): VNode {
  const element = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    const menu = element.current;
    if (!menu) return undefined;
    const opener = document.activeElement as HTMLElement | null;
    const { width, height } = menu.getBoundingClientRect();
    const below = anchor.bottom + height + MARGIN <= innerHeight;
    menu.style.left = `${Math.max(MARGIN, Math.min(anchor.left, innerWidth - width - MARGIN))}px`;
    menu.style.top = `${Math.max(MARGIN, below ? anchor.bottom : anchor.top - height)}px`;
    menu.querySelector<HTMLElement>("button:enabled")?.focus();
    addEventListener("blur", close);
    return () => {
      removeEventListener("blur", close);
      opener?.focus({ preventScroll: true });
    };
  }, [anchor]);

  const onKeyDown = (event: KeyboardEvent): void => {
    moveFocus(event, "ArrowUp", "ArrowDown");
    event.stopPropagation();
    if (event.key !== "Escape" && event.key !== "Tab") return;
    event.preventDefault();
    close();
  };
  const shown = groups.map((group) => group.filter((action) => !!action)).filter((group) => group.length > 0);
  return (
    <div
      class="menu-backdrop"
      onPointerDown={({ target, currentTarget }) => target === currentTarget && close()}
    >
      <div ref={element} class="menu" role="menu" aria-label={title} onKeyDown={onKeyDown}>
        {shown.map((group, index) => (
          <Fragment key={index}>
            {index > 0 && <hr />}
            {group.map(({ title, run, disabled }) => (
              <button
                key={title}
                type="button"
                role="menuitem"
                disabled={disabled}
                onPointerMove={({ currentTarget }) => currentTarget.focus()}
                onClick={() => {
                  close();
                  run();
                }}
              >
                {title}
              </button>
            ))}
          </Fragment>
        ))}
      </div>
    </div>
  );
}
