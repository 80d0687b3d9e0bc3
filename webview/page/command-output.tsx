import type { VNode } from "preact";
import { useFollowing } from "./use-following.ts";

/** Opens at its end, where a command gives its verdict, and stays there as it grows. */
export function CommandOutput({ text }: { text: string }): VNode {
  const { scroller, content, onScroll } = useFollowing();
  return (
    <div ref={scroller} class="output" hidden={text === ""} onScroll={onScroll}>
      <div ref={content}>
        <pre class="verbatim">{text}</pre>
      </div>
    </div>
  );
}
