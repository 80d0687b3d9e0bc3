import type { History } from "../../history/history.ts";
import { Failure } from "../../protocol/errors.ts";
import { limitExceeded } from "../../protocol/limits.ts";
import { sideBySideLimits, type Variant } from "../../protocol/operations/sandboxes.ts";
import type { Parsed } from "../../protocol/table.ts";
import { requireFreeName } from "../../workspace/records.ts";

export type Way = Variant & { prompt: string };

/** Every prompt with every model and every variant. What a variant says wins. */
export function waysOf({ prompts = [], models = [], variants = [] }: Parsed<"tryWays">): Way[] {
  const choices: Variant[][] = [
    prompts.map((prompt) => ({ prompt })),
    models.map((model) => ({ model })),
    variants,
  ];
  const given = choices.filter((options) => options.length > 0);
  const count = given.reduce((product, options) => product * options.length, 1);
  if (count > sideBySideLimits.threads) {
    throw limitExceeded(
      "The number of ways",
      sideBySideLimits.threads,
      "Give fewer prompts, models or variants.",
    );
  }
  if (count < 2) {
    const hint = "Give two or more prompts, models or variants.";
    throw new Failure("invalid_argument", "There have to be at least two ways to try.", hint);
  }
  return given
    .reduce((ways, options) => ways.flatMap((way) => options.map((option) => ({ ...way, ...option }))))
    .map(({ prompt, ...way }, index) => {
      if (prompt !== undefined) return { ...way, prompt };
      throw new Failure(
        "invalid_argument",
        `Way ${index + 1} has no prompt.`,
        "Give one for all, or one in each variant.",
      );
    });
}

/** Gives each way the name that it asked for, or else one like `try-2.1`, for the first way of the second attempt. */
export function nameWays(history: History, ways: Way[]): (Way & { name: string })[] {
  const wanted = ways.flatMap(({ name }) => (name === undefined ? [] : requireFreeName(history, name)));
  const twice = wanted.find((name, index) => wanted.indexOf(name) !== index);
  if (twice !== undefined) {
    throw new Failure(
      "invalid_argument",
      `Two ways are named "${twice}".`,
      "Give each its own name, or none.",
    );
  }
  const taken = [...history.threads().map(({ name }) => name), ...wanted];
  let attempt = 1;
  while (taken.some((name) => name.startsWith(`try-${attempt}.`))) attempt++;
  return ways.map((way, index) => ({ ...way, name: way.name ?? `try-${attempt}.${index + 1}` }));
}
