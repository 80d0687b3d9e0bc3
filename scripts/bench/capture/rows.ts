import { randomUUID } from "node:crypto";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { duration, timed, turnAbout } from "../measure.ts";
import { type Contender, run, versionOf } from "./contender.ts";
import type { Forkpoint } from "./forkpoint.ts";
import { cpuMilliseconds, filesOpened, peakMemoryMB } from "./host-process.ts";
import type { Tree } from "./tree.ts";

export interface Field {
  tree: Tree;
  forkpoint: Forkpoint;
  /** Forkpoint on 1,000 of the tree's files, the edited ones among them. */
  small: Forkpoint;
  git: Contender;
  jj: Contender | undefined;
  watchedJj: Contender | undefined;
  /** The ten files that the rows edit. */
  edited: string[];
  rounds: number;
}

/** What was measured, Forkpoint's figure, and how it compares. */
export type Line = [what: string, figure: string, comparison: string];

export const rows = { first, capture, goto, restart, idle } satisfies Record<
  string,
  (field: Field) => Promise<Line[]>
>;

async function first({ tree, forkpoint, git, jj }: Field): Promise<Line[]> {
  const firstCapture = async (contender: Contender, capture: () => Promise<unknown>): Promise<number> => {
    await contender.reset();
    tree.readCopy(contender.folder);
    await flushDisk();
    return timed(capture);
  };
  let slowestAnswer = 0;
  const ours = await firstCapture(forkpoint, async () => {
    await forkpoint.hostPid();
    const capturing = forkpoint.capture();
    while (!(await Promise.race([capturing, delay(POLL_MS)]))) {
      slowestAnswer = Math.max(slowestAnswer, await timed(() => forkpoint.call("status", {})));
    }
  });
  const memory =
    process.platform === "linux" ? `${peakMemoryMB(await forkpoint.hostPid()).toFixed(0)} MB` : LINUX_ONLY;
  const times = new Map<Contender, number>([[forkpoint, ours]]);
  for (const peer of present([git, jj])) times.set(peer, await firstCapture(peer, () => peer.capture()));
  return [
    compared("First capture", forkpoint, times),
    ["Slowest `status` during the first capture", duration(slowestAnswer), ""],
    ["Host's peak memory over the first capture", memory, ""],
  ];
}

async function capture({ forkpoint, small, git, jj, watchedJj, edited, rounds }: Field): Promise<Line[]> {
  const contenders = await warmed([forkpoint, git, small, jj, watchedJj]);
  const times = await turnAbout(contenders, rounds, (contender, round) => {
    edit(
      contender,
      edited.filter((_, at) => at === round % edited.length),
    );
    return timed(() => contender.capture());
  });
  const [large = 0, little = 0] = [times.get(forkpoint), times.get(small)];
  times.delete(small);
  return [
    compared("Capture, one changed file", forkpoint, times),
    [
      "The same on 1,000 files",
      duration(little),
      `the whole tree costs ${(large / little).toFixed(2)}× that`,
    ],
  ];
}

async function goto({ forkpoint, git, edited, rounds }: Field): Promise<Line[]> {
  const contenders = await warmed([forkpoint, git]);
  const starts = new Map<Contender, string>();
  for (const contender of contenders) starts.set(contender, await contender.capture());
  const goingBack = (
    back: (contender: Contender, capture: string) => unknown,
  ): Promise<Map<Contender, number>> =>
    turnAbout(contenders, rounds, async (contender) => {
      const contents = (): string => edited.map((path) => readFileSync(join(contender.folder, path))).join();
      const [earlier, expected] = [starts.get(contender) ?? "", contents()];
      edit(contender, edited);
      await contender.capture();
      const time = await timed(() => back(contender, earlier));
      if (contents() !== expected) throw new Error(`${contender.name} did not bring the files back.`);
      return time;
    });
  const gotos = await goingBack((contender, capture) => contender.goto?.(capture));
  const forks = await goingBack((contender, from) =>
    contender === forkpoint ? forkpoint.call("fork", { from }) : contender.goto?.(from),
  );
  return [
    compared("Goto, ten files differing", forkpoint, gotos),
    compared("Fork from an earlier capture, ten files differing", forkpoint, forks),
  ];
}

async function restart({ forkpoint }: Field): Promise<Line[]> {
  await warmed([forkpoint]);
  await forkpoint.close();
  const time = await timed(() => forkpoint.capture());
  await forkpoint.close();
  const opened = (await versionOf("strace"))
    ? `${await filesOpened(await forkpoint.hostPid(), forkpoint.folder, () => forkpoint.capture())} files read`
    : "install strace to count the files read";
  return [["Host start and capture, nothing changed", duration(time), opened]];
}

async function idle({ forkpoint }: Field): Promise<Line[]> {
  const what = `Host's CPU time over ${duration(IDLE_MS)} idle`;
  if (process.platform !== "linux") return [[what, LINUX_ONLY, ""]];
  await warmed([forkpoint]);
  const pid = await forkpoint.hostPid();
  await delay(QUIETING_MS);
  const before = cpuMilliseconds(pid);
  await delay(IDLE_MS);
  return [[what, `${cpuMilliseconds(pid) - before} ms`, ""]];
}

const POLL_MS = 100;
/** After a burst of work V8 shrinks its heap, in a few collections over about this long. */
const QUIETING_MS = 20_000;
const IDLE_MS = 10_000;
const LINUX_ONLY = "measured on Linux only";

function compared(what: string, forkpoint: Contender, times: Map<Contender, number>): Line {
  const ours = times.get(forkpoint) ?? Number.NaN;
  const peers = [...times]
    .filter(([contender]) => contender !== forkpoint)
    .map(([{ name }, time]) => `${name} ${duration(time)} (${(time / ours).toFixed(1)}×)`);
  return [what, duration(ours), peers.join(", ")];
}

async function warmed(candidates: (Contender | undefined)[]): Promise<Contender[]> {
  const contenders = present(candidates);
  for (const contender of contenders) await contender.capture();
  await flushDisk();
  return contenders;
}

function present(candidates: (Contender | undefined)[]): Contender[] {
  return candidates.filter((contender) => contender !== undefined);
}

/** The line is new each time, so no tool has the contents already. */
function edit({ folder }: Contender, paths: string[]): void {
  for (const path of paths) appendFileSync(join(folder, path), `/* ${randomUUID()} */\n`);
}

/** So that no contender waits for the disk to take what another wrote. */
async function flushDisk(): Promise<void> {
  if (process.platform !== "win32") await run("sync", [], ".");
}
