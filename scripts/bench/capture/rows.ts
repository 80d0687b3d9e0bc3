import { randomUUID } from "node:crypto";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { duration, timed, turnAbout } from "../measure.ts";
import { slowestStatus } from "../rpc-client.ts";
import { busy } from "./busy.ts";
import { type Contender, run, versionOf } from "./contender.ts";
import { Forkpoint } from "./forkpoint.ts";
import { cpuMilliseconds, filesOpened, peakMemoryMB } from "./host-process.ts";
import type { Tree } from "./tree.ts";

export interface Field {
  tree: Tree;
  forkpoint: Forkpoint;
  scanning: Forkpoint;
  watched: Forkpoint | undefined;
  checkout: Forkpoint;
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

export const rows = { first, capture, goto, restart, busy, idle } satisfies Record<
  string,
  (field: Field) => Promise<Line[]>
>;

async function first({ tree, forkpoint, checkout, git, jj }: Field): Promise<Line[]> {
  const firstCapture = async (contender: Contender, capture: () => Promise<unknown>): Promise<number> => {
    await contender.reset();
    tree.readCopy(contender.folder);
    await flushDisk();
    return timed(capture);
  };
  const times = new Map<Contender, number>();
  const lines: Line[] = [];
  for (const own of [checkout, forkpoint]) {
    let slowest = 0;
    times.set(
      own,
      await firstCapture(own, async () => {
        await own.hostPid();
        slowest = await slowestStatus(own.call, own.capture());
      }),
    );
    lines.push([`Slowest \`status\` meanwhile, ${own.name}`, duration(slowest), ""], await memoryOf(own));
    await own.close();
  }
  for (const peer of present([git, jj])) times.set(peer, await firstCapture(peer, () => peer.capture()));
  return [...compared("First capture", times), ...lines];
}

async function memoryOf(own: Forkpoint): Promise<Line> {
  const memory =
    process.platform === "linux" ? `${peakMemoryMB(await own.hostPid()).toFixed(0)} MB` : LINUX_ONLY;
  return [`Host's peak memory, ${own.name}`, memory, ""];
}

async function capture({
  forkpoint,
  scanning,
  watched,
  small,
  git,
  jj,
  watchedJj,
  edited,
  rounds,
}: Field): Promise<Line[]> {
  const contenders = await warmed([forkpoint, git, scanning, small, jj, watched, watchedJj]);
  const times = await turnAbout(contenders, rounds, (contender, round) => {
    edit(
      contender,
      edited.filter((_, at) => at === round % edited.length),
    );
    return timed(() => contender.capture());
  });
  if (watched && (await watched.call("status", {})).watching.mode !== "watch")
    throw new Error("Watchman was not used.");
  const [large = 0, little = 0] = [times.get(forkpoint), times.get(small)];
  times.delete(small);
  return [
    ...compared("Capture, one changed file", times),
    [
      "The same on 1,000 files",
      duration(little),
      `the whole tree costs ${(large / little).toFixed(2)}× that`,
    ],
    await memoryOf(scanning),
  ];
}

async function goto({ forkpoint, scanning, watched, git, edited, rounds }: Field): Promise<Line[]> {
  const contenders = await warmed([forkpoint, scanning, watched, git]);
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
    contender instanceof Forkpoint ? contender.call("fork", { from }) : contender.goto?.(from),
  );
  return [...compared("Goto, ten files differing", gotos), ...compared("Fork, ten files differing", forks)];
}

async function restart({ forkpoint, scanning, checkout, git, edited }: Field): Promise<Line[]> {
  const times = await turnAbout(
    await warmed([forkpoint, scanning, checkout, git]),
    RESTARTS,
    async (contender) => {
      await contender.close?.();
      edit(contender, edited.slice(0, 1));
      const time = await timed(() => contender.capture());
      await contender.close?.();
      return time;
    },
  );
  // With automatic captures on, asking for its process would scan before the trace begins.
  const traced = new Forkpoint("", forkpoint.folder, { FORKPOINT_AUTO_CAPTURE_SECONDS: "0" });
  edit(traced, edited.slice(0, 1));
  const opened = (await versionOf("strace"))
    ? String(await filesOpened(await traced.hostPid(), traced.folder, () => traced.capture()))
    : "install strace to count them";
  await traced.close();
  return [
    ...compared("Host start and capture, one changed file", times),
    ["Files that a restarted host reads, with one changed", opened, ""],
  ];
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

const RESTARTS = 5;
/** After a burst of work V8 shrinks its heap, in a few collections over about this long. */
const QUIETING_MS = 20_000;
const IDLE_MS = 10_000;
const LINUX_ONLY = "measured on Linux only";

/** A line for each way of running Forkpoint. */
function compared(what: string, times: Map<Contender, number>): Line[] {
  const peers = [...times].filter(([contender]) => !(contender instanceof Forkpoint));
  return [...times]
    .filter(([contender]) => contender instanceof Forkpoint)
    .map(([own, ours]) => [
      `${what}, ${own.name}`,
      duration(ours),
      peers.map(([{ name }, time]) => `${name} ${duration(time)} (${(time / ours).toFixed(2)}×)`).join(", "),
    ]);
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
