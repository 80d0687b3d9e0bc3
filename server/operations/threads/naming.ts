import type { History } from "../../history/history.ts";
import { Failure } from "../../protocol/errors.ts";

/** The name that was asked for if it is free, or else the first like `fork-3` that no thread ever had. */
export function chooseName(history: History, wanted: string | undefined, stem: string): string {
  if (wanted !== undefined) return requireFreeName(history, wanted);
  let number = 1;
  while (history.knowsName(`${stem}-${number}`)) number++;
  return `${stem}-${number}`;
}

export function requireFreeName(history: History, name: string): string {
  const holder = history.threadNamed(name);
  if (!holder) return name;
  throw new Failure(
    "invalid_argument",
    `There is already ${holder.status === "abandoned" ? "an abandoned" : "a"} thread named "${name}".`,
    "Choose another name, or rename that thread.",
  );
}
