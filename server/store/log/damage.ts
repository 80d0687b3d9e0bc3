import type { ParsedLog } from "./lines.ts";

/** What is wrong with a log that should hold `acknowledged` entries, a sentence for each fault. */
export function describeDamage({ entries, damaged }: ParsedLog, acknowledged: number): string[] {
  const faults = damaged.map(({ start, end }) =>
    end > start
      ? `The log is damaged from byte ${start} to byte ${end}.`
      : `The log has a damaged line ending at byte ${start}.`,
  );
  let previous = 0;
  for (const number of [...entries.map((entry) => entry.number), acknowledged + 1]) {
    if (number === previous + 2) faults.push(`The log has lost its entry ${previous + 1}.`);
    if (number > previous + 2) faults.push(`The log has lost its entries ${previous + 1} to ${number - 1}.`);
    previous = number;
  }
  return faults;
}
