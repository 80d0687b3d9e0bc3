/** The host's CPU time for the same work in a small case and in one ten times as large. Linux only. */
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { writeInto } from "../../files.ts";
import { Forkpoint } from "../capture/forkpoint.ts";
import { cpuMilliseconds } from "../capture/host-process.ts";
import { startEndpoint } from "../endpoint.ts";
import { duration } from "../measure.ts";
import { slowestStatus } from "../rpc-client.ts";

const REVERTED_FILES = 100;
const ROUNDS = { revert: 5, capture: 30, turn: 100 };

export async function measureGrowth(work: string): Promise<string[][]> {
  const [small, large] = [
    await inOneFolder(join(work, "small"), 5000),
    await inOneFolder(join(work, "large"), 50_000),
  ];
  const [early = 0, late = 0] = await turnsAt(join(work, "turns"), [200, 2000]);
  const row = (what: string, one: number, other: number): string[] => [
    what,
    duration(one),
    duration(other),
    (other / one).toFixed(2),
  ];
  return [
    ["Host's CPU time", "Small", "Ten times as large", "Ratio"],
    row(`Revert ${REVERTED_FILES} files, in a folder of 5,000 and of 50,000`, small.revert, large.revert),
    ["Slowest `status` meanwhile", duration(small.status), duration(large.status), ""],
    row("Capture one file in those folders", small.capture, large.capture),
    row("A turn with compaction, at 200 turns and at 2,000", early, late),
  ];
}

async function inOneFolder(
  folder: string,
  files: number,
): Promise<Record<"revert" | "status" | "capture", number>> {
  const pathOf = (index: number): string => `flat/file${index}.txt`;
  const edit = (count: number, round: number): void => {
    for (let at = 0; at < count; at++)
      appendFileSync(join(folder, pathOf((at * files) / count + round)), `Round ${round}\n`);
  };
  for (let index = 0; index < files; index++) writeInto(folder, pathOf(index), `File ${index}\n`);
  const host = new Forkpoint("", folder);
  try {
    await host.capture();
    await host.hostPid();
    const figures = { revert: 0, status: 0, capture: 0 };
    for (let round = 0; round < ROUNDS.capture; round++) {
      edit(1, round);
      figures.capture += (await cpuOf(host, () => host.capture())) / ROUNDS.capture;
    }
    for (let round = 0; round <= ROUNDS.revert; round++) {
      edit(REVERTED_FILES, round);
      const turn = await host.capture();
      const revert = (): Promise<unknown> => host.call("revert", { turn });
      // Asking for the status costs CPU time too, so it has a round of its own.
      if (round === ROUNDS.revert) figures.status = await slowestStatus(host.call, revert());
      else figures.revert += (await cpuOf(host, revert)) / ROUNDS.revert;
    }
    return figures;
  } finally {
    await host.close();
  }
}

/** The mean of the turns that lead up to each count. The context is small, so the requests stay about equal. */
async function turnsAt(folder: string, counts: number[]): Promise<number[]> {
  writeInto(folder, "config.ts", "export const setting = true;\n".repeat(100));
  const endpoint = await startEndpoint();
  const host = new Forkpoint("", folder, { ...endpoint.env, FORKPOINT_CONTEXT_TOKENS: "16000" });
  let turns = 0;
  const runUpTo = async (count: number): Promise<void> => {
    while (turns < count) await host.call("run", { prompt: `Question ${++turns}` });
  };
  try {
    const means: number[] = [];
    for (const count of counts) {
      await runUpTo(count - ROUNDS.turn);
      means.push((await cpuOf(host, () => runUpTo(count))) / ROUNDS.turn);
    }
    return means;
  } finally {
    await host.close();
    endpoint.close();
  }
}

async function cpuOf(host: Forkpoint, work: () => Promise<unknown>): Promise<number> {
  const pid = await host.hostPid();
  const before = cpuMilliseconds(pid);
  await work();
  return cpuMilliseconds(pid) - before;
}
