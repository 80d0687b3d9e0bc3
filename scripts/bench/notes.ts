import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { withTree } from "../../server/notes/parser.ts";
import { firstRevision } from "../../server/operations/notes/revise.ts";
import type { CaptureRecord, NoteRevision } from "../../server/protocol/records.ts";
import { always } from "../../server/workspace/locked-folder.ts";
import { notesAt } from "../../server/workspace/notes.ts";
import { loadWorkspace } from "../../server/workspace/open.ts";
import { person } from "../../server/workspace/records.ts";
import type { Workspace } from "../../server/workspace/workspace.ts";
import { temporaryFolder, writeInto } from "../files.ts";
import { duration, machine, markdownTable, timed, turnAbout } from "./measure.ts";
import { connect, type RpcClient } from "./rpc-client.ts";

const NOTES = 10_000;
const SMALL_FILES = 5000;
const FUNCTION_LINES = 10;
/** In the 2,000-line file. Each has a note, and the other notes are spread over small files. */
const FUNCTIONS = 200;
const SMALL_FUNCTIONS = 10;
const ROUNDS = 25;

const base = temporaryFolder("notes");
const home = join(base, "home");
const [noted, bare] = [join(base, "noted"), join(base, "bare")];
const rows = [["Measure", "Time", "Compared with", "Ratio"]];
try {
  for (const folder of [noted, bare]) {
    writeInto(folder, "large.ts", source(0, FUNCTIONS));
    writeSmallFiles(folder, "");
  }
  await reanchoring();
  const clients = [await connect(noted, home), await connect(bare, home)] as const;
  try {
    await capturing(...clients);
    await largeCommit(clients[0]);
  } finally {
    for (const client of clients) await client.stop();
  }
  console.log(`${markdownTable(rows)}\n\n${machine()}`);
} finally {
  rmSync(base, { recursive: true, force: true });
}

/** In this process, so that re-anchoring is timed apart from the capture and from sending 10,000 notes. */
async function reanchoring(): Promise<void> {
  const workspace = await loadWorkspace({ root: noted, home, env: {} });
  if (!workspace) throw new Error("The benchmark's store is in use.");
  await notesAt(workspace, await capture(workspace, manyNotes()));
  const edits = {
    "an edit to one function": (round: number) =>
      source(0, FUNCTIONS).replace("of rows7)", `of rows7.slice(${round}))`),
    "a rename and an edit": (round: number) =>
      source(0, FUNCTIONS)
        .replace("sum7(", `total${round}(`)
        .replace("of rows7)", `of rows7.slice(${round}))`),
    "reformatting every function": (round: number) =>
      source(0, FUNCTIONS).replaceAll("  ", " ".repeat(round + 3)),
  };
  for (const [title, edit] of Object.entries(edits)) {
    const parse = (round: number): Promise<number> =>
      timed(() => withTree("typescript", edit(round), () => null));
    const reanchor = async (round: number): Promise<number> => {
      writeInto(noted, "large.ts", edit(round));
      const made = await capture(workspace);
      return timed(() => notesAt(workspace, made));
    };
    const medians = await turnAbout([reanchor, parse], ROUNDS, (measure, round) => measure(round));
    report(`Re-anchoring after ${title}`, medians.get(reanchor), "one parse", medians.get(parse));
  }
  await workspace.close();
}

async function capturing(withNotes: RpcClient, without: RpcClient): Promise<void> {
  const medians = await turnAbout([withNotes, without], 4 * ROUNDS, (client, round) => {
    writeInto(client === withNotes ? noted : bare, "unnoted.ts", source(round, 1));
    return timed(() => client.call("capture", {}));
  });
  report(
    "A capture of a file without notes",
    medians.get(withNotes),
    "a store with no notes",
    medians.get(without),
  );
}

/** Every small file moves to another folder and changes, so each note is searched for among all of them. */
async function largeCommit(client: RpcClient): Promise<void> {
  await client.call("notes", { path: "large.ts" });
  writeSmallFiles(noted, "// Moved.\n");
  renameSync(join(noted, "src"), join(noted, "lib"));
  await client.call("capture", {});
  let [waiting, longest] = [true, 0];
  const whole = timed(() => client.call("notes", { path: "large.ts" })).finally(() => (waiting = false));
  while (waiting) longest = Math.max(longest, await timed(() => client.call("threads", {})));
  const followed = (await client.call("notes", { path: "lib" })).length;
  if (followed !== NOTES - FUNCTIONS) throw new Error(`Only ${followed} notes followed their files.`);
  report(
    "The longest wait for an answer while 5,000 moved files are re-anchored",
    longest,
    "all of it",
    await whole,
  );
}

function manyNotes(): NoteRevision[] {
  return Array.from({ length: NOTES }, (_, index) => {
    const small = index - FUNCTIONS;
    const path = small < 0 ? "large.ts" : smallPath(Math.floor(small / SMALL_FUNCTIONS));
    const line = 1 + FUNCTION_LINES * (small < 0 ? index : small % SMALL_FUNCTIONS);
    const revision = firstRevision(person, { text: `Note ${index}`, kind: "rationale" }, { path, blob: "" });
    return { ...revision, anchor: { path, line } };
  });
}

async function capture(workspace: Workspace, notes?: NoteRevision[]): Promise<CaptureRecord> {
  const details = { kind: "manual", author: person, notes } as const;
  return (await workspace.lock((folder) => folder.capture(details, { when: always }))).capture;
}

function source(first: number, count: number): string {
  return Array.from({ length: count }, (_, index) => first + index)
    .map(
      (n) => `export function sum${n}(rows${n}: Row[], limit: number): number {
  let total = ${n};
  for (const row of rows${n}) {
    if (row.weight${n % 13} > limit) continue;
    total += scale${n % 7}(row.amount, "unit ${n}");
  }
  return Math.min(total, limit);
}

// Sums the rows.
`,
    )
    .join("");
}

function smallPath(index: number): string {
  return `src/part${index % 50}/file${index}.ts`;
}

function writeSmallFiles(folder: string, header: string): void {
  for (let index = 0; index < SMALL_FILES; index++) {
    writeInto(
      folder,
      smallPath(index),
      header + source(FUNCTIONS + index * SMALL_FUNCTIONS, SMALL_FUNCTIONS),
    );
  }
}

function report(title: string, time = Number.NaN, peer: string, peerTime = Number.NaN): void {
  rows.push([title, duration(time), `${peer}, ${duration(peerTime)}`, (time / peerTime).toFixed(2)]);
}
