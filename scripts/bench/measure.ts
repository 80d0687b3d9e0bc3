import { cpus, totalmem, type as systemType } from "node:os";

/** How long the work took, in milliseconds. */
export async function timed(work: () => unknown): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** The value that this share of the samples does not exceed. */
export function percentile(samples: readonly number[], share: number): number {
  const sorted = samples.toSorted((one, other) => one - other);
  return sorted[Math.ceil(share * sorted.length) - 1] ?? Number.NaN;
}

export function median(samples: readonly number[]): number {
  return percentile(samples, 0.5);
}

/**
 * Gives each contender one turn per round, so that all meet the same load, and returns the median of what
 * its turns measured. The first rounds only warm up.
 */
export async function turnAbout<Contender>(
  contenders: readonly Contender[],
  rounds: number,
  turn: (contender: Contender, round: number) => Promise<number>,
): Promise<Map<Contender, number>> {
  const samples = new Map(contenders.map((contender): [Contender, number[]] => [contender, []]));
  for (let round = 0; round < WARM_UP_ROUNDS + rounds; round++) {
    for (const [contender, measured] of samples) measured.push(await turn(contender, round));
  }
  return new Map(Array.from(samples, ([contender, all]) => [contender, median(all.slice(WARM_UP_ROUNDS))]));
}

export function duration(milliseconds: number): string {
  if (milliseconds >= 1000) return `${(milliseconds / 1000).toFixed(1)} s`;
  return `${milliseconds.toFixed(milliseconds < 100 ? 1 : 0)} ms`;
}

/** The first row is the header. */
export function markdownTable([header = [], ...rows]: string[][]): string {
  return [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

export function machine(): string {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  return `${systemType()}, ${cpus().length} cores (${cpus()[0]?.model}), ${memory}, Node ${process.version}`;
}

const WARM_UP_ROUNDS = 3;
