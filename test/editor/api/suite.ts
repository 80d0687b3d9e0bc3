import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as extension from "./extension.ts";
import * as languageModels from "./language-models.ts";

/** It makes this a real extension, which a language model has to come from. */
export function activate() {}

/** Runs each case in order, and leaves their outcomes for the test that launched the editor. */
export async function run() {
  const outcomes = [];
  for (const [name, check] of Object.entries({ ...extension.cases, ...languageModels.cases })) {
    const error = await check().catch((thrown: Error) => thrown.stack ?? String(thrown));
    outcomes.push({ name, error });
  }
  writeFileSync(join(__dirname, "outcomes.json"), JSON.stringify(outcomes));
}
