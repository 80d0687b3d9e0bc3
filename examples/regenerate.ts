// Has the last prompt answered again, with another model if one is given, and says which version that is.
// Usage: npx tsx examples/regenerate.ts FOLDER [MODEL]
import { openWorkspace } from "forkpoint";
import { expectOk } from "./expect-ok.ts";

const [folder, model] = process.argv.slice(2);
const workspace = await openWorkspace(folder);

const { text, usage } = expectOk(await workspace.regenerate({ model }));
const { turns, agent } = expectOk(await workspace.conversation());
const versions = turns.at(-1)?.alternatives;
if (versions) console.log(`${versions.index + 1} / ${versions.threads.length}, by ${agent?.model}: ${text}`);
if (usage.cached !== null) console.log(`${usage.cached} of ${usage.input} input tokens came from the cache.`);
await workspace.close();
