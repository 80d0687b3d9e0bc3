import { rmSync } from "node:fs";
import { join } from "node:path";
import { follow } from "../../../server/notes/follow.ts";
import { symbolAt } from "../../../server/notes/outline.ts";
import { type Place, placeIn, spotOf } from "../../../server/notes/place.ts";
import { Sources, versionsOf } from "../../../server/notes/sources.ts";
import type { Spot } from "../../../server/protocol/notes.ts";
import { temporaryFolder, writeInto } from "../../files.ts";
import { connect } from "../rpc-client.ts";
import type { Case, Commit } from "./cases.ts";

/** Says where each note of one commit ends up. Undefined is an orphan. */
export type Solver = (commit: Commit, cases: Case[]) => Promise<(Spot | undefined)[]>;

/** Calls what the host calls for each capture, without a store in between. Each case is solved alone. */
export const inProcess: Solver = async (commit, cases) => {
  const sources = new Sources((blob) => Promise.resolve(bytesOf(commit, blob)));
  const spots: (Spot | undefined)[] = [];
  for (const { before } of cases) {
    const file = versionsOf(commit.changes, "before").find(({ path }) => path === before.path);
    if (!file) throw new Error(`The commit does not change ${before.path}.`);
    const place: Place = placeIn(file, symbolAt(await sources.outline(file), before.line));
    const found = (await follow(sources, commit.changes, [place])).get(place)?.place;
    spots.push(found && spotOf(found));
  }
  return spots;
};

/** Lays the files out in a folder, and goes through `addNote`, `capture` and `notes` of the built host. */
export const throughHost: Solver = async (commit, cases) => {
  const base = temporaryFolder("anchors");
  const folder = join(base, "project");
  layOut(folder, commit, "before");
  const client = await connect(folder, join(base, "home"));
  try {
    for (const { id, before } of cases)
      await client.call("addNote", { path: before.path, line: before.line, text: id });
    layOut(folder, commit, "after");
    await client.call("capture", {});
    const notes = await client.call("notes", {});
    return cases.map(({ id }) => notes.find(({ text, status }) => text === id && status === "anchored"));
  } finally {
    await client.stop();
    rmSync(base, { recursive: true, force: true });
  }
};

function layOut(folder: string, commit: Commit, side: "before" | "after"): void {
  for (const { path } of commit.changes) rmSync(join(folder, path), { force: true });
  for (const { path, blob } of versionsOf(commit.changes, side))
    writeInto(folder, path, bytesOf(commit, blob));
}

function bytesOf({ blobs }: Commit, blob: string): Buffer {
  return Buffer.from(blobs[blob] ?? "", "base64");
}
