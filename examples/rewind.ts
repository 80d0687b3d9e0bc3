// Takes the files and the chat back to before the last turn. The turn is kept, and `forkpoint undo` returns to it.
// Usage: npx tsx examples/rewind.ts FOLDER
import { openWorkspace } from "forkpoint";
import { expectOk } from "./expect-ok.ts";

const workspace = await openWorkspace(process.argv[2]);

const { prompt, changes } = expectOk(await workspace.rewind());
console.log(`Rewound "${prompt}".`);
for (const { path, status } of changes) console.log(`${status}: ${path}`);
await workspace.close();
