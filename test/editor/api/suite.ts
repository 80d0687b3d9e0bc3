import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as extension from "./extension.ts";
import * as languageModels from "./language-models.ts";

/** It makes this a real extension, which a language model has to come from. */
export function activate() {}

/** Runs the case that the test asked for, and leaves it the outcome. */
export async function run() {
  const cases = { ...extension.cases, ...languageModels.cases };
  const check = cases[readFileSync(join(__dirname, "case.txt"), "utf8")];
  const error = await check().catch((thrown: Error) => thrown.stack ?? String(thrown));
  writeFileSync(join(__dirname, "outcome.json"), JSON.stringify({ cases: Object.keys(cases), error }));
}
