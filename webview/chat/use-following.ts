import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

interface Following {
  scroller: RefObject<HTMLDivElement | null>;
  content: RefObject<HTMLDivElement | null>;
  following: boolean;
  /** Scrolls to the end, and stays there. */
  follow(): void;
  onScroll(): void;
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
    setFollowing((now.following = true));
    if (!scroller.current) return;
    scroller.current.scrollTop = scroller.current.scrollHeight;
    now.top = scroller.current.scrollTop;
  }

  function onScroll(): void {
    if (!scroller.current) return;
    const { scrollTop, scrollHeight, clientHeight } = scroller.current;
    const movedUp = scrollTop < now.top;
    now.top = scrollTop;
    // Growth moves the end away too, so only a move upwards lets go of it.
    now.following = scrollHeight - scrollTop - clientHeight < NEAR_END || (now.following && !movedUp);
    setFollowing(now.following);
    if (movedUp && scrollTop < NEAR_START) nearStart?.();
  }

  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => now.following && follow());
    for (const { current } of [scroller, content]) if (current) observer.observe(current);
    return () => observer.disconnect();
  }, []);

  return { scroller, content, following, follow, onScroll };
}
