/**
 * A remote with 20 people's 500 threads each, against one with ten threads, and against `git fetch`.
 * The threads are made up, over a copy of this project's `server/`. Usage: npm run bench:sharing
 */
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { editTree } from "../../server/files/trees.ts";
import type { SharedThread } from "../../server/sharing/format.ts";
import { putCommit, putThreadFolder, refOf, withThreadFolder } from "../../server/sharing/layout.ts";
import { ObjectStore } from "../../server/store/objects.ts";
import { projectRoot } from "../bundle.ts";
import { duration, machine, markdownTable, timed, turnAbout } from "./measure.ts";
import { connect } from "./rpc-client.ts";

const [PEOPLE, THREADS, ROUNDS] = [20, 500, 15];
const WORDS =
  "cache retry parser queue index login upload search theme export timeout locale socket schema token".split(
    " ",
  );

const root = mkdtempSync(join(tmpdir(), "forkpoint-sharing-"));
const git = (folder: string, ...args: string[]): string =>
  execFileSync("git", ["-c", "user.name=Bench", "-c", "user.email=bench@localhost", ...args], {
    cwd: folder,
    encoding: "utf8",
    stdio: "pipe",
  }).trim();

const [large, small] = [await team("large", PEOPLE, THREADS), await team("small", 1, 10)];
try {
  const first = await timed(() => large.client.call("fetch", {}));
  await small.client.call("fetch", {});
  const call = large.client.call;
  const fetchNew = async (from: typeof large): Promise<number> => {
    await from.share(0, 1);
    return timed(async () => {
      if ((await from.client.call("fetch", {})).threads.length !== 1)
        throw new Error("The new thread did not arrive.");
    });
  };
  const steps: Record<string, (round: number) => Promise<number>> = {
    "`git fetch`, nothing new": () => timed(() => git(large.folder, "fetch")),
    "Fetch, nothing new": () => timed(() => call("fetch", {})),
    "Fetch one new thread, with ten in the remote": () => fetchNew(small),
    "Fetch one new thread, with 10,000": () => fetchNew(large),
    "List the people": () => timed(() => call("owners", {})),
    "List one person's threads": () => timed(() => call("threads", { all: true, owner: "Person 7" })),
    "Search for common words": (round) =>
      timed(() => call("searchHistory", { query: `${WORDS[round % 15]} ${WORDS[(round * 7 + 3) % 15]}` })),
    "Search for an identifier": (round) =>
      timed(() => call("searchHistory", { query: `helper${round * 97 + 5}` })),
    "List notes after an edit": async (round) => {
      cpSync(join(projectRoot, "README.md"), join(large.folder, `edit-${round}.md`));
      await call("capture", {});
      return timed(() => call("notes", {}));
    },
  };
  const medians = await turnAbout(Object.entries(steps), ROUNDS, ([, step], round) => step(round));
  const rows = Array.from(medians, ([[title], time]) => [title, duration(time)]);
  console.log(
    `${markdownTable([["", "Time"], ["The first fetch", duration(first)], ...rows])}\n\n${machine()}.`,
  );
} finally {
  for (const { client } of [large, small]) await client.stop();
  rmSync(root, { recursive: true, force: true });
}

interface Team {
  folder: string;
  client: Awaited<ReturnType<typeof connect>>;
  share(person: number, threads: number): Promise<void>;
}

async function team(name: string, people: number, threadsEach: number): Promise<Team> {
  const [remote, folder] = [join(root, `${name}.git`), join(root, name)];
  cpSync(join(projectRoot, "server"), folder, { recursive: true });
  git(root, "init", "--bare", remote);
  for (const args of [
    ["init"],
    ["add", "."],
    ["commit", "-m", "First"],
    ["remote", "add", "origin", remote],
    ["push", "origin", "HEAD"],
  ])
    git(folder, ...args);
  const files = git(folder, "rev-parse", "HEAD^{tree}");
  const objects = new ObjectStore(remote);
  const stores = new Map<number, { top: string; commit: string }>();
  let serial = 0;
  const share: Team["share"] = async (person, threads) => {
    const owner = `Person ${person}`;
    let top = stores.get(person)?.top ?? null;
    for (let made = 0; made < threads; made++) {
      const id = objects.putBlob(String(serial)).slice(0, 24);
      top = await withThreadFolder(
        objects,
        top,
        { owner, folder: "" },
        id,
        await madeUpThread(objects, files, serial++),
      );
    }
    const commit = putCommit(objects, top ?? "", stores.get(person)?.commit);
    stores.set(person, { top: top ?? "", commit });
    git(remote, "update-ref", refOf(String(person).padStart(24, "0"), 1, owner), commit);
  };
  for (let person = 0; person < people; person++) await share(person, threadsEach);
  git(remote, "gc", "--prune=now");
  git(remote, "config", "gc.auto", "0");
  const client = await connect(folder, join(root, "home"));
  await client.call("capture", {});
  return { folder, client, share };
}

/** Three turns, each of which rewrites a file, and a note. */
async function madeUpThread(objects: ObjectStore, files: string, serial: number): Promise<string> {
  const [person, agent] = [{ type: "person" }, { type: "agent", name: "Agent" }] as const;
  const topic = `${WORDS[serial % 15]} ${WORDS[Math.floor(serial / 15) % 15]}`;
  const path = `notes/helper${serial}.ts`;
  const named = new Map<string, "file" | "tree">([[files, "tree"]]);
  const events: SharedThread["events"] = [
    {
      type: "capture",
      kind: "start",
      id: "root",
      time: serial,
      author: person,
      tree: files,
      manifest: null,
      changed: 0,
    },
  ];
  let code = "";
  for (const turn of ["a", "b", "c"]) {
    const prompt = `Improve the ${topic}, part ${turn} of task ${serial}`;
    for (const [kind, body] of [
      ["prompt", { text: prompt }],
      ["answer", { text: `I changed the ${topic} in ${path}.`, calls: [] }],
    ] as const) {
      const id = objects.putBlob(JSON.stringify(body));
      named.set(id, "file");
      events.push({
        type: "message",
        kind,
        id: `${kind}-${turn}`,
        turn,
        time: serial,
        author: kind === "prompt" ? person : agent,
        body: id,
        label: prompt,
      });
    }
    code += `export function helper${serial}${turn.toUpperCase()}(): string {\n  return "${prompt}";\n}\n`;
    const tree = await editTree(
      objects,
      files,
      new Map([[path, { id: objects.putBlob(code), mode: "file" }]]),
    );
    named.set(tree, "tree");
    const note = {
      note: `n${serial}`,
      revision: `r${serial}`,
      text: `Mind the ${topic}`,
      kind: "rationale",
      state: "open",
      author: person,
      anchor: { path, line: 1 },
    } as const;
    events.push({
      type: "capture",
      kind: "turn",
      id: turn,
      turn,
      time: serial,
      author: agent,
      tree,
      manifest: null,
      changed: 1,
      notes: turn === "c" ? [note] : undefined,
    });
  }
  return putThreadFolder(
    objects,
    {
      name: `thread-${serial}`,
      time: serial,
      author: person,
      base: "root",
      events,
      checks: [],
      headMoves: [],
    },
    named,
  );
}
