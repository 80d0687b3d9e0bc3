import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { cpuMilliseconds } from "../capture/host-process.ts";
import { Tree } from "../capture/tree.ts";
import { duration } from "../measure.ts";
import { connect } from "../rpc-client.ts";

const CAPTURES = 5000;
const FILES = 5000;
/** A day's edits come here within minutes, and would wait for the hourly allowance. A new host has a full one. */
const CAPTURES_PER_HOST = 1000;
const IDLE_SECONDS = 60;
/** Long enough for the work that follows a capture to end. */
const REST_MS = 20_000;

/** What automatic captures of one-line edits add to the store, and what they cost while nothing changes. */
export async function measureAutoCaptures(work: string, source: string): Promise<string[][]> {
  const tree = new Tree(source);
  const sources = tree.paths.filter((path) => /^[^.]*\.[a-z]+$/.test(path));
  const paths = Array.from(
    { length: FILES },
    (_, at) => sources[Math.floor((at * sources.length) / FILES)] ?? "",
  );
  const folder = tree.copyTo(join(work, "project"), paths);
  const start = (): ReturnType<typeof connect> =>
    connect(folder, join(work, "home"), { FORKPOINT_AUTO_CAPTURE_SECONDS: "0.005" });
  let host = await start();
  const packedSize = async (): Promise<number> => (await host.call("storage", { repack: true })).bytes;
  const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(1)} MB`;
  try {
    await host.call("capture", {});
    const before = await packedSize();
    let latest: string | undefined;
    for (let index = 0; index < CAPTURES; index++) {
      if (index > 0 && index % CAPTURES_PER_HOST === 0) host = await host.stop().then(start);
      // A working day touches some hundred files, each several times.
      appendFileSync(join(folder, paths[(index * 10) % FILES] ?? ""), `// Edit ${index}\n`);
      const previous = latest;
      while (latest === previous) {
        await sleep(5);
        latest = (await host.call("recover", { limit: 1 }))[0]?.id;
      }
    }
    await sleep(REST_MS);
    const unasked = (await host.call("storage", {})).bytes;
    const repacked = await packedSize();
    const { pid } = (await host.call("status", {})).host;
    await sleep(REST_MS);
    const busy = cpuMilliseconds(pid);
    await sleep(IDLE_SECONDS * 1000);
    return [
      ["5,000 automatic captures", ""],
      ["Added, after background packing", megabytes(unasked - before)],
      ["Added, after a full repack", megabytes(repacked - before)],
      [`CPU in ${IDLE_SECONDS} idle seconds`, duration(cpuMilliseconds(pid) - busy)],
    ];
  } finally {
    await host.stop();
  }
}
