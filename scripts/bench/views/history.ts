import type * as Library from "../../../server/client/library.ts";
import { unwrap } from "../../../server/protocol/errors.ts";
import { loadLibrary } from "../../built.ts";
import { writeInto } from "../../files.ts";

export interface Size {
  captures: number;
  turns: number;
}

const CAPTURES_PER_FORK = 50;

/** Makes a folder with forks that leave from recent captures, and ends on a new thread that has the turns. */
export async function makeHistory(
  folder: string,
  env: NodeJS.ProcessEnv,
  { captures, turns }: Size,
): Promise<void> {
  const workspace = await openNew(folder, env);
  const made: string[] = [];
  while (made.length < captures - turns) {
    made.push(unwrap(await workspace.capture({ label: `Keep the result of change ${made.length + 1}` })).id);
    if (made.length % CAPTURES_PER_FORK > 0) continue;
    const back = 1 + ((made.length * 7) % 230);
    unwrap(await workspace.fork({ from: made.at(-Math.min(back, made.length)) }));
  }
  unwrap(await workspace.newThread());
  for (let turn = 1; turn <= turns; turn++) unwrap(await workspace.run({ prompt: `Question ${turn}` }));
  await workspace.close();
}

/** Makes a folder with one thread, whose captures are labelled `Mark 1` and up. */
export async function makeLongThread(
  folder: string,
  env: NodeJS.ProcessEnv,
  captures: number,
): Promise<void> {
  const workspace = await openNew(folder, env);
  for (let mark = 1; mark <= captures; mark++) unwrap(await workspace.capture({ label: `Mark ${mark}` }));
  await workspace.close();
}

function openNew(folder: string, env: NodeJS.ProcessEnv): Promise<Library.Workspace> {
  writeInto(folder, "config.ts", "export const setting = {};\n".repeat(100));
  return loadLibrary().openWorkspace(folder, { env });
}
