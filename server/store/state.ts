import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { Low } from "lowdb";
import { ifPresent, replaceDurably, setAsidePath } from "./durable.ts";

/** Small mutable state, such as approvals. A damaged file is set aside and reported, and the state starts anew. */
export async function openState<Data>(
  store: string,
  name: string,
  initial: Data,
  report: (damage: string) => void,
): Promise<Low<Data>> {
  const path = join(store, "state", `${name}.json`);
  const read = async (): Promise<Data | null> => {
    const text = ifPresent(() => readFileSync(path, "utf8"));
    if (text === undefined) return null;
    const data = parseLike(initial, text);
    if (data === null) {
      const aside = setAsidePath(store, `${name}.json`);
      renameSync(path, aside);
      report(`The saved state "${name}" was damaged. It starts anew, and the old file is ${aside}.`);
    }
    return data;
  };
  // lowdb's own adapter does not sync, and so can leave an empty file after a power cut.
  const write = async (data: Data): Promise<void> => replaceDurably(path, JSON.stringify(data, null, 2));
  const state = new Low({ read, write }, initial);
  await state.read();
  return state;
}

/** Null unless the text is JSON of the same kind as `initial`, whose fields fill in for those that it lacks. */
function parseLike<Data>(initial: Data, text: string): Data | null {
  const kindOf = (value: unknown): string => Object.prototype.toString.call(value);
  try {
    const data = JSON.parse(text) as Data;
    if (kindOf(data) !== kindOf(initial)) return null;
    return kindOf(data) === kindOf({}) ? { ...initial, ...data } : data;
  } catch {
    return null;
  }
}
