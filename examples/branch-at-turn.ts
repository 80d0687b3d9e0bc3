// Lists a folder's turns with their captures, forks after one of them, and tries another prompt there.
// Usage: npx tsx examples/branch-at-turn.ts FOLDER TURN_NUMBER PROMPT
import { openWorkspace } from "forkpoint";
import { expectOk } from "./expect-ok.ts";

const [folder, number = "1", prompt = "Try another way."] = process.argv.slice(2);
const workspace = await openWorkspace(folder);

const { turns } = expectOk(await workspace.conversation());
for (const [index, turn] of turns.entries())
  console.log(`${index + 1}. ${turn.capture?.slice(0, 8)} ${turn.prompt}`);

const from = turns[Number(number) - 1]?.capture;
if (!from) throw new Error(`There is no finished turn ${number}.`);
const fork = expectOk(await workspace.fork({ from }));
const { text } = expectOk(await workspace.run({ prompt }));
console.log(`On ${fork.name}: ${text}`);
await workspace.close();
