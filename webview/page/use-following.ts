import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

interface Following {
  scroller: RefObject<HTMLDivElement | null>;
  content: RefObject<HTMLDivElement | null>;
  following: boolean;
  /** Scrolls to the end, and stays there. */
  follow: () => void;
  /** Lets the next growth push the end out of view, as when the person unfolds something to read it. */
  letGo: () => void;
  onScroll: () => void;
}

const NEAR_END = 24;
const NEAR_START = 300;

/** Keeps the end of growing content in view until the person scrolls up, and says when they near its start. */
export function useFollowing(nearStart?: () => void): Following {
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const [following, setFollowing] = useState(true);
  const now = useRef({ following, top: 0 }).current;

  function follow(): void {
    now.following = true;
    setFollowing(true);
    if (!scroller.current) return;
    scroller.current.scrollTop = scroller.current.scrollHeight;
    now.top = scroller.current.scrollTop;
  }

  /** True when the view has moved up since it was last looked at. */
  function look(): boolean {
    if (!scroller.current) return false;
    const { scrollTop, scrollHeight, clientHeight } = scroller.current;
    const movedUp = scrollTop < now.top;
    now.top = scrollTop;
    // Growth moves the end away too, so only a move upwards lets go of it.
    now.following = scrollHeight - scrollTop - clientHeight < NEAR_END || (now.following && !movedUp);
    setFollowing(now.following);
    return movedUp;
  }

  function onScroll(): void {
    if (!look() || now.top >= NEAR_START || !nearStart) return;
    // A browser keeps the place when content is put above it, except at the very top.
    if (now.top === 0) scroller.current?.scrollTo(0, 1);
    nearStart();
  }

  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => (now.following ? follow() : look()));
    for (const { current } of [scroller, content]) if (current) observer.observe(current);
    return () => observer.disconnect();
  }, []);

  // When something leaves the page the browser pulls the view up, and that is not the person scrolling.
  useLayoutEffect(() => {
    const observer = new MutationObserver(() => {
      if (now.following) now.top = Math.min(now.top, scroller.current?.scrollTop ?? 0);
    });
    observer.observe(document.body, { childList: true, subtree: true });
    return () => observer.disconnect();
  }, []);

  return { scroller, content, following, follow, onScroll, letGo: () => (now.following = false) };
}
