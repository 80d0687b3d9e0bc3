/** Copies for a fork what a project needs to run and no capture holds, such as generated code. Secrets stay behind. */
import { constants, lstatSync, readdirSync, readFileSync, type Stats } from "node:fs";
import { copyFile, mkdir, readFile, readlink, symlink, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { pace } from "../../base/pace.ts";
import { IgnoreScope } from "../../files/ignore-scope.ts";
import { childPath, locate, splitPath } from "../../files/paths.ts";
import type { PurgedText } from "../../files/policy.ts";
import { statsOf } from "../../files/read-file.ts";
import { systemCode } from "../../protocol/errors.ts";
import { decodePath } from "../../protocol/path-bytes.ts";
import { DAY_MS } from "../../protocol/phrases.ts";
import type { SkippedPath, SkipReason } from "../../protocol/snapshot.ts";
import { skipReasons } from "../../protocol/snapshot.ts";
import type { ForkPaths } from "./layers.ts";
import { removeTree } from "../../store/remove-tree.ts";
import { moveInto } from "./move.ts";
import { isSecretName, looksSecret } from "./secret-files.ts";

interface Withheld {
  path: string;
  why: string;
}

export interface Loan {
  /** The folder's left-out paths that the fork lacks. */
  paths: SkippedPath[];
  /** Patterns, as in `.gitignore`, for what is lent whatever it holds and however large it is. */
  wanted: readonly string[];
  secrets: PurgedText & { hide(text: string): string };
}

export interface Lent {
  wanted?: readonly string[];
  paths: string[];
  withheld: Withheld[];
}

const MAX_BYTES = 256 * 1024 * 1024;
const MAX_FILES = 20_000;
/** Larger files are searched only for purged text. */
const MAX_SEARCHED_BYTES = 1024 * 1024;
/** Copies are made this much older, so that a build does not take today's output for that of the fork's sources. */
const AGE_MS = 10 * 365 * DAY_MS;
const CACHES =
  /^(\.git|__pycache__|\.DS_Store|\.eslintcache|\.turbo|\.nyc_output|.*\.(tsbuildinfo|log|pid))$/;
const SECRET = "may hold secrets";

/** Does nothing if the fork has had its copies, unless the user asks for more. */
export async function lendIgnoredFiles(loan: Loan, place: ForkPaths, signal?: AbortSignal): Promise<Lent> {
  const earlier = await readLent(place.layer);
  const lent: Lent = { wanted: loan.wanted, paths: [], withheld: [] };
  if (isDeepStrictEqual(earlier?.wanted, loan.wanted) || loan.paths.length === 0) return earlier ?? lent;
  const staging = join(place.layer, "copying");
  await removeTree(staging);
  const room = { bytes: MAX_BYTES, count: MAX_FILES };
  const surveys: Survey[] = [];
  for (const skipped of loan.paths) surveys.push(await survey(place.workspace, skipped, loan.wanted));
  for (const { path, files, bytes, count, withheld } of surveys.sort((a, b) => a.bytes - b.bytes)) {
    const fits = bytes <= room.bytes && count <= room.count;
    if (fits) Object.assign(room, { bytes: room.bytes - bytes, count: room.count - count });
    lent.withheld.push(...(fits ? withheld : [{ path, why: "too large" }]));
    for (const file of files.filter(({ isWanted }) => fits || isWanted)) {
      if (signal?.aborted) return lent;
      const why = await copy(file, loan, place.workspace, staging).catch(() => skipReasons.unreadable);
      if (why) lent.withheld.push({ path: file.path, why });
      else if (lent.paths.at(-1) !== path) lent.paths.push(path);
    }
  }
  await moveInto(staging, place.root);
  await removeTree(staging);
  await writeFile(join(place.layer, "lent.json"), JSON.stringify(lent));
  return lent;
}

export function readLent(layer: string): Promise<Lent | undefined> {
  return readFile(join(layer, "lent.json"), "utf8")
    .then(JSON.parse)
    .catch(() => undefined);
}

interface Found {
  path: string;
  stats: Stats;
  isWanted: boolean;
}

interface Survey {
  path: string;
  files: Found[];
  /** Of the files that the user did not ask for. */
  bytes: number;
  count: number;
  withheld: Withheld[];
}

/** The rules in force in one folder, and what they said of the folder itself. */
interface Rules {
  hiding: IgnoreScope;
  wanting: IgnoreScope;
  isHidden: boolean;
  isWanted: boolean;
}

/** Walks from the root down to one left-out path, and through all under it. */
async function survey(root: string, top: SkippedPath, wanted: readonly string[]): Promise<Survey> {
  const result: Survey = { path: top.path, files: [], bytes: 0, count: 0, withheld: [] };
  const enter = (folder: string, outer?: Rules): Pick<Rules, "hiding" | "wanting"> => {
    const scope = (forkpointignore: Buffer | undefined, above?: IgnoreScope): IgnoreScope =>
      new IgnoreScope(
        folder,
        { forkpointignore, gitignore: undefined, repository: undefined },
        above && { scope: above, ignored: false },
      );
    const own = locate(root, childPath(folder, ".forkpointignore"));
    return {
      hiding: scope(statsOf(own)?.isFile() ? readFileSync(own) : undefined, outer?.hiding),
      wanting: scope(outer ? undefined : Buffer.from(wanted.join("\n")), outer?.wanting),
    };
  };
  const visit = async (path: string, rules: Rules): Promise<void> => {
    await pace();
    const { name } = splitPath(path);
    const stats = lstatSync(locate(root, path));
    const kind = stats.isDirectory() ? "folder" : "file";
    const isWanted = rules.isWanted || rules.wanting.ignoredBy(name, kind) !== undefined;
    const isHidden = rules.isHidden || rules.hiding.ignoredBy(name, kind) !== undefined;
    const isAbove = top.path.startsWith(`${path}/`);
    if (!isWanted) {
      if (result.count > MAX_FILES || CACHES.test(name)) return;
      if (kind === "folder" && statsOf(locate(root, `${path}/CACHEDIR.TAG`))) return;
      const why = isAbove ? undefined : refusal(name, kind, isHidden, top.reason);
      if (why) return void result.withheld.push({ path, why });
    }
    if (kind === "folder") {
      const inside = { ...enter(path, rules), isHidden, isWanted };
      const names = isAbove
        ? top.path.slice(path.length + 1).split("/", 1)
        : readdirSync(locate(root, path), "buffer").map(decodePath);
      for (const each of names) await visit(childPath(path, each), inside);
    } else if (!isAbove && (stats.isFile() || stats.isSymbolicLink())) {
      result.files.push({ path, stats, isWanted });
      if (!isWanted) Object.assign(result, { bytes: result.bytes + stats.size, count: result.count + 1 });
    }
  };
  const [first = ""] = top.path.split("/", 1);
  await visit(first, { ...enter(""), isHidden: false, isWanted: false }).catch((error: unknown) => {
    if (systemCode(error) !== "ENOENT") result.withheld.push({ path: top.path, why: skipReasons.unreadable });
  });
  return result;
}

function refusal(
  name: string,
  kind: "file" | "folder",
  isHidden: boolean,
  reason: SkipReason,
): string | undefined {
  if (isHidden) return "in .forkpointignore";
  if (reason === "protected") return "protected";
  return isSecretName(name, kind) ? SECRET : undefined;
}

/** Returns why not, if the file's contents keep it back. */
async function copy(
  { path, stats, isWanted }: Found,
  loan: Loan,
  from: string,
  to: string,
): Promise<string | undefined> {
  const [source, target] = [locate(from, path), locate(to, path)];
  const { folder, name } = splitPath(path);
  const { secrets } = loan;
  const isSmall = stats.size <= MAX_SEARCHED_BYTES;
  if (stats.isFile() && !isWanted && (isSmall || secrets.hasPurgedText)) {
    const bytes = await readFile(source);
    const text = isSmall ? bytes.toString() : "";
    if (
      secrets.holdsPurgedText(bytes, path) ||
      (isSmall && looksSecret(name, bytes)) ||
      secrets.hide(text) !== text
    )
      return SECRET;
  }
  await mkdir(locate(to, folder), { recursive: true });
  if (stats.isSymbolicLink()) await symlink(await readlink(source, "buffer"), target);
  else {
    await copyFile(source, target, constants.COPYFILE_FICLONE);
    await utimes(target, stats.atime, new Date(Math.max(0, stats.mtimeMs - AGE_MS)));
  }
  return undefined;
}
