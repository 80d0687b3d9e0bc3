// Sends another prompt in place of the last one, and streams the answer.
// Usage: npx tsx examples/edit.ts FOLDER PROMPT
import { openWorkspace } from "forkpoint";
import { expectOk } from "./expect-ok.ts";

const [folder, prompt = "Do the same, with tests."] = process.argv.slice(2);
const workspace = await openWorkspace(folder);

let mine: string | undefined;
workspace.on("turn", (event) => {
  if (event.type === "started" && event.yours) mine = event.turn;
  if (event.type === "text" && event.turn === mine) process.stdout.write(event.delta);
});
const { thread } = expectOk(await workspace.edit({ prompt }));
console.log(`\nThis version is on ${thread}.`);
await workspace.close();
