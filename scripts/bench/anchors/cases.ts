import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { languageOf } from "../../../server/notes/languages/index.ts";

const positionSchema = z.object({ path: z.string(), name: z.string(), line: z.number() });

const caseSchema = z.object({
  id: z.string(),
  repo: z.string(),
  before_commit: z.string().regex(/^[0-9a-f]+$/),
  after_commit: z.string().regex(/^[0-9a-f]+$/),
  language: z.string(),
  kind: z.string(),
  before: positionSchema,
  after: positionSchema.nullable(),
});

/** Where a symbol's name is before a commit and after it. */
export type Case = z.output<typeof caseSchema>;

/** The source files that a commit changed. */
export interface Commit {
  changes: { path: string; before?: string; after?: string }[];
  /** In base64, by id. */
  blobs: Record<string, string>;
}

const CACHE = join(tmpdir(), "forkpoint-anchor-cases");
const MAX_OUTPUT = 2 ** 30;

export function readCases(file: string): Case[] {
  const lines = readFileSync(file, "utf8").split("\n");
  return lines.filter((line) => line.trim()).map((line) => caseSchema.parse(JSON.parse(line)));
}

export function commitOf(one: Case, repositories: string): Commit {
  const cached = join(CACHE, `${one.before_commit}-${one.after_commit}.json`);
  if (!existsSync(cached)) {
    mkdirSync(CACHE, { recursive: true });
    writeFileSync(`${cached}.new`, JSON.stringify(extract(one, findRepository(repositories, one.repo))));
    renameSync(`${cached}.new`, cached);
  }
  return JSON.parse(readFileSync(cached, "utf8"));
}

function findRepository(repositories: string, repo: string): string {
  const joined = repo.replace("/", "+");
  const places = [repo, join(joined, "repo"), joined, repo.replace(/.*\//, "")];
  const found = places.map((place) => join(repositories, place)).find(existsSync);
  if (!found) throw new Error(`Clone ${repo} into ${join(repositories, repo)}.`);
  return found;
}

export function extract(
  { before_commit, after_commit }: Pick<Case, "before_commit" | "after_commit">,
  repository: string,
): Commit {
  const git = (args: string[], input = ""): Buffer =>
    execFileSync("git", ["-C", repository, ...args], { input, maxBuffer: MAX_OUTPUT });
  const raw = git(["diff-tree", "-r", "-z", "--no-renames", before_commit, after_commit]).toString();
  const blob = (id: string | undefined): string | undefined => (/^0+$/.test(id ?? "") ? undefined : id);
  const changes = [...raw.matchAll(/:\d+ \d+ (\w+) (\w+) \w\0([^\0]+)\0/g)]
    .map(([, before, after, path = ""]) => ({ path, before: blob(before), after: blob(after) }))
    .filter(({ path }) => languageOf(path, ""));
  const ids = changes.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
  const output = git(["cat-file", "--batch"], ids.map((id) => `${id}\n`).join(""));
  const blobs: Commit["blobs"] = {};
  let offset = 0;
  for (const id of ids) {
    const start = output.indexOf("\n", offset) + 1;
    const size = Number(output.toString("latin1", offset, start).split(" ")[2]);
    if (Number.isNaN(size)) throw new Error(`${repository} lacks the object ${id}.`);
    blobs[id] = output.toString("base64", start, start + size);
    offset = start + size + 1;
  }
  return { changes, blobs };
}
