import { execFileSync } from "node:child_process";
import { appendFileSync, lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { deflateSync } from "node:zlib";
import { Tree } from "../capture/tree.ts";
import { duration, timed } from "../measure.ts";
import { connect } from "../rpc-client.ts";

const TREE_BYTES = 200e6;
const CAPTURES = 1000;
const THREADS = 10;
/** Long enough for background packing to begin and end. */
const REST_MS = 20_000;

/** The store's size through 1,000 one-line captures on ten threads, each in another file. */
export async function measureDisk(work: string, source: string): Promise<string[][]> {
  const tree = new Tree(source);
  const paths = filesUpTo(TREE_BYTES, source, tree);
  const folder = tree.copyTo(join(work, "project"), paths);
  const compressed = paths.reduce(
    (sum, path) => sum + deflateSync(readFileSync(join(folder, path))).length,
    0,
  );
  const rows = [[`200 MB in ${paths.length.toLocaleString("en")} files`, "Size", "Of one compressed copy"]];
  const note = (what: string, bytes: number): void =>
    void rows.push([what, `${(bytes / 1e6).toFixed(1)} MB`, (bytes / compressed).toFixed(2)]);
  note("Each file deflated at zlib's default level", compressed);

  const host = await connect(folder, join(work, "home"));
  try {
    const { store } = await host.call("status", {});
    const size = (): number => 1024 * Number.parseInt(execFileSync("du", ["-sk", store]).toString());
    await host.call("capture", {});
    note("The store after the first capture", size());

    await host.call("storage", { repack: true });
    const packed = size();
    note("After a full repack", packed);

    for (let index = 0; index < CAPTURES; index++) {
      if (index > 0 && index % (CAPTURES / THREADS) === 0) await host.call("fork", {});
      appendFileSync(
        join(folder, paths[Math.floor((index * paths.length) / CAPTURES)] ?? ""),
        `// ${index}\n`,
      );
      await host.call("capture", {});
    }
    note("Right after 1,000 captures on ten threads", size());
    await sleep(REST_MS);
    note("After background packing", size());
    const repack = await timed(() => host.call("storage", { repack: true }));
    note(`After a full repack (${duration(repack)})`, size());
    note("What the 1,000 captures added", size() - packed);
    return rows;
  } finally {
    await host.stop();
  }
}

/** Regular files that have no say in what is ignored. */
function filesUpTo(bytes: number, source: string, tree: Tree): string[] {
  const paths: string[] = [];
  let room = bytes;
  for (const path of tree.paths) {
    const stats = lstatSync(join(source, path));
    if (!stats.isFile() || /(^|\/)\./.test(path)) continue;
    paths.push(path);
    room -= stats.size;
    if (room <= 0) return paths;
  }
  throw new Error(`${source} holds less than ${bytes / 1e6} MB.`);
}
