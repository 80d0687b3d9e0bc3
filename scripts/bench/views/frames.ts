import type { Locator } from "playwright-core";
import { median, percentile } from "../measure.ts";

/** Milliseconds, by what was measured. */
export type Figures = Record<string, number>;

/** What happens to the element at each frame. The editor's own lists move by the wheel alone. */
export type Motion = "none" | "scroll" | "wheel";

const FRAMES = 300;
const PIXELS = 120;

/** Times frames while an element moves, turning round at its ends. The window's main thread is a webview's too. */
export async function frameFigures(name: string, element: Locator, motion: Motion): Promise<Figures> {
  const session = await element.page().context().newCDPSession(element.page());
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const busy = async (): Promise<number> => {
    const { metrics } = await session.send("Performance.getMetrics");
    return (metrics.find((metric) => metric.name === "TaskDuration")?.value ?? Number.NaN) * 1000;
  };
  const before = await busy();
  const gaps = await element.evaluate(
    async (target, { frames, step, by }) => {
      const times: number[] = [];
      const places: number[] = [];
      while (times.length <= frames) {
        times.push(await new Promise(requestAnimationFrame));
        if (by === "none") continue;
        const place = by === "scroll" ? target.scrollTop : (target as HTMLElement).offsetTop;
        if (place === places.at(-1)) step = -step;
        places.push(place);
        if (by === "scroll") target.scrollTop += step;
        else target.dispatchEvent(new WheelEvent("wheel", { deltaY: step, bubbles: true }));
      }
      if (by !== "none" && new Set(places).size < frames / 10) throw new Error("It hardly scrolled.");
      return times.slice(1).map((time, index) => time - (times[index] ?? time));
    },
    { frames: FRAMES, step: PIXELS, by: motion },
  );
  const cpu = (await busy()) - before;
  await session.detach();
  return {
    [`${name}: main thread's CPU per frame`]: cpu / gaps.length,
    [`${name}: median frame`]: median(gaps),
    [`${name}: 95th percentile frame`]: percentile(gaps, 0.95),
  };
}
