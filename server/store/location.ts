import { createHash } from "node:crypto";
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  statSync,
} from "node:fs";
import { homedir, userInfo } from "node:os";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { isWithin } from "../protocol/containment.ts";
import { Failure } from "../protocol/errors.ts";
import { ifPresent, PRIVATE_DIRECTORY } from "./durable.ts";
import { identityOf, type Metadata, readMetadata } from "./metadata.ts";

/** Where all stores are. It is a real path, also before it exists, so that every client names a store alike. */
export function forkpointHome(env: NodeJS.ProcessEnv): string {
  return realPath(resolve(env.FORKPOINT_HOME || join(dataDirectory(env), "forkpoint")));
}

/** `folder` is a real path. */
export function storeDirectory(home: string, folder: string): string {
  const name = basename(folder).replaceAll(/[^\w-]+/g, "_");
  return join(home, "stores", `${name.slice(0, 40)}-${digest(folder)}`);
}

/** Also true for a renamed folder whose store has not followed it yet. */
export function hasStore(home: string, folder: string): boolean {
  return existsSync(storeDirectory(home, folder)) || findRenamedStore(home, folder) !== undefined;
}

/** The nearest folder at or above `start` that has a store, or is a linked worktree of a repository that has one. */
export function findWorkspace(home: string, start: string): string | undefined {
  let claims: Claim[] | undefined;
  for (let folder = realPath(resolve(start)); folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(storeDirectory(home, folder))) return folder;
    claims ??= readClaims(home);
    if (storeLeftBehind(claims, identityOf(folder))) return folder;
    const others = otherWorktrees(folder);
    if (!others) continue;
    const isInUse =
      others.some((other) => existsSync(storeDirectory(home, other))) || findWorkspace(home, dirname(folder));
    return isInUse ? folder : undefined;
  }
  return undefined;
}

/** If the folder is a linked worktree: the tops of its repository's worktrees. */
function otherWorktrees(folder: string): string[] | undefined {
  const follow = (file: string, prefix = ""): string | undefined => {
    const text = ifPresent(() => (statSync(file).isFile() ? readFileSync(file, "utf8") : undefined));
    return text?.startsWith(prefix) ? resolve(dirname(file), text.slice(prefix.length).trim()) : undefined;
  };
  const own = follow(join(folder, ".git"), "gitdir:");
  const common = own && follow(join(own, "commondir"));
  if (!own || !common) return undefined;
  const linked = readdirSync(dirname(own)).flatMap(
    (name) => follow(join(dirname(own), name, "gitdir")) ?? [],
  );
  return [common, ...linked].map((entry) => realPath(dirname(entry)));
}

/** The directory of the store that this folder had under another path, which is gone. */
export function findRenamedStore(home: string, folder: string): string | undefined {
  const own = storeDirectory(home, folder);
  const identity = identityOf(folder);
  if (readMetadata(own).identity === identity) return undefined;
  const found = storeLeftBehind(readClaims(home), identity);
  return found === own ? undefined : found;
}

/** Refuses a folder that holds far more than a project, or Forkpoint's own data. */
export function refuseUnsuitableFolder(home: string, folder: string): void {
  const refuse = (what: string): never => {
    throw new Failure(
      "invalid_argument",
      `Forkpoint does not capture ${folder}, because it is ${what}.`,
      "Open a project's own folder, or name one with -C.",
    );
  };
  if (folder === dirname(folder)) refuse("the root of the file system");
  if (folder === realPath(homedir())) refuse("your home folder");
  if (folder === home || isWithin(join(home, "stores"), folder)) refuse("where Forkpoint keeps its stores");
}

/** Where the store's host listens. Node cuts a long socket path short, so it is not in the store. */
export function socketPath(storeDirectory: string): string {
  if (process.platform === "win32") {
    return `\\\\.\\pipe\\forkpoint-${digest(`${userInfo().username}\0${storeDirectory}`)}`;
  }
  return join(runtimeDirectory(), `${digest(storeDirectory)}.sock`);
}

/** Under `/tmp` whatever `TMPDIR` says, since clients with different environments must meet. */
function runtimeDirectory(): string {
  const uid = process.getuid?.();
  const directory = `/tmp/forkpoint-${uid}`;
  mkdirSync(directory, { recursive: true, mode: PRIVATE_DIRECTORY });
  const stats = lstatSync(directory);
  if (!stats.isDirectory() || stats.uid !== uid) {
    throw new Failure(
      "host_unavailable",
      `${directory} is not a folder of your own, so the host cannot listen there in private.`,
      "Have its owner remove it, then try again.",
    );
  }
  if (stats.mode & 0o077) chmodSync(directory, PRIVATE_DIRECTORY);
  return directory;
}

function dataDirectory(env: NodeJS.ProcessEnv): string {
  if (process.platform === "win32") return env.LOCALAPPDATA || join(homedir(), "AppData", "Local");
  const home = env.HOME || homedir();
  if (process.platform === "darwin") return join(home, "Library", "Application Support");
  return env.XDG_DATA_HOME && isAbsolute(env.XDG_DATA_HOME)
    ? env.XDG_DATA_HOME
    : join(home, ".local", "share");
}

/** A store, with the folder that it says it belongs to. */
type Claim = Metadata & { directory: string };

function readClaims(home: string): Claim[] {
  return (ifPresent(() => readdirSync(join(home, "stores"))) ?? []).flatMap((name) => {
    const directory = join(home, "stores", name);
    try {
      return { ...readMetadata(directory), directory };
    } catch {
      // A store that cannot be read must not stop the others.
      return [];
    }
  });
}

/** Only a matching store's old path is looked at, since another's may be on a mount that hangs. */
function storeLeftBehind(claims: Claim[], identity: string | undefined): string | undefined {
  // A path that now leads elsewhere, by a link or in another letter case, is gone too.
  const isGone = (folder: string): boolean => ifPresent(() => realpathSync.native(folder)) !== folder;
  return claims.find(
    (claim) => identity && claim.identity === identity && claim.folder && isGone(claim.folder),
  )?.directory;
}

function realPath(path: string): string {
  const real = ifPresent(() => realpathSync.native(path));
  if (real !== undefined || path === dirname(path)) return real ?? path;
  return join(realPath(dirname(path)), basename(path));
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}
