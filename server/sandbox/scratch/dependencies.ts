import { constants, existsSync, readdirSync } from "node:fs";
import { cp, mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { splitPath } from "../../files/paths.ts";
import { statsOf } from "../../files/read-file.ts";
import { isWithin } from "../../protocol/containment.ts";
import { hasRealParent, realPath } from "../paths.ts";
import type { ForkPaths } from "./layers.ts";
import { moveInto, removeTree } from "./move.ts";
import { relocate } from "./relocate.ts";

/** An ignored folder of installed packages in the workspace. */
export interface Dependency {
  path: string;
  /** Its real path. */
  source: string;
}

const folderNames =
  /^(?:.*?\/)??(?:node_modules|\.venv|venv|vendor\/bundle|vendor|bower_components|__pypackages__|Pods)(?=\/|$)/;

/** The dependency folders among left-out paths. A virtual environment ignores itself from inside, so its parts count too. */
export function findDependencies(workspace: string, leftOut: readonly string[]): Dependency[] {
  const isEnvironment = (path: string): boolean =>
    path !== "" && existsSync(join(workspace, path, "pyvenv.cfg"));
  const paths = new Set(
    leftOut.flatMap(
      (path) => folderNames.exec(path)?.[0] ?? [path, splitPath(path).folder].find(isEnvironment) ?? [],
    ),
  );
  return [...paths].flatMap((path) => {
    const source = realPath(join(workspace, path));
    return source !== undefined && statsOf(source)?.isDirectory() ? [{ path, source }] : [];
  });
}

/** A fork borrows each of the workspace's dependency folders until it needs a copy of its own. */
export class Dependencies {
  constructor(
    private readonly all: readonly Dependency[],
    private readonly place: ForkPaths,
  ) {}

  borrowed(): Dependency[] {
    return this.#uncopied().filter(({ path }) => this.isVacant(path));
  }

  /** Those in which a file tool has written. A mount would hide that, so they have to become copies. */
  begun(): Dependency[] {
    return this.#uncopied().filter(({ path }) => !this.isVacant(path));
  }

  /** Whether a folder can be mounted at `path` in the scratch files, hiding nothing and passing through no link. */
  isVacant(path: string): boolean {
    const target = join(this.place.root, path);
    if (!hasRealParent(target)) return false;
    const stats = statsOf(target);
    // A file is mounted there in a linked worktree.
    if (path === ".git" && stats?.isFile()) return stats.size === 0;
    return stats === undefined || (stats.isDirectory() && readdirSync(target).length === 0);
  }

  /** Copies folders into the scratch files, as clones where the file system has them. */
  async copy(dependencies: Dependency[], signal: AbortSignal | undefined): Promise<void> {
    const staging = join(this.place.layer, "copying");
    for (const { path, source } of dependencies) {
      await removeTree(staging);
      const options = { recursive: true, verbatimSymlinks: true, preserveTimestamps: true };
      const filter = (): boolean => !signal?.aborted;
      await cp(source, join(staging, path), { ...options, mode: constants.COPYFILE_FICLONE, filter });
      if (signal?.aborted) return;
      await moveInto(staging, this.place.root);
      await mkdir(dirname(this.#copyMark(path)), { recursive: true });
      await writeFile(this.#copyMark(path), "");
    }
  }

  /** For commands that see the scratch files at their own path. A copy's mark says where it was last used. */
  async relocate(): Promise<void> {
    const { root, workspace } = this.place;
    for (const { path } of this.all.filter((each) => existsSync(this.#copyMark(each.path)))) {
      const last = (await readFile(this.#copyMark(path), "utf8")) || workspace;
      if (last === root) continue;
      await relocate(join(root, path), last, root);
      await writeFile(this.#copyMark(path), root);
    }
  }

  readRoot(path: string): string {
    const { root, workspace, overlay } = this.place;
    const lent = this.borrowed().find((folder) => `${path}/`.startsWith(`${folder.path}/`));
    if (!lent) return root;
    const own = statsOf(join(overlay, path));
    // A listing can come from one side only, and the workspace has the fuller one.
    const isOwn = own !== undefined && !(own.isDirectory() && existsSync(join(workspace, path)));
    if (isOwn) return overlay;
    // A linked package leads back to the folder's own files, which are not the fork's.
    return isWithin(lent.source, realPath(join(workspace, path)) ?? lent.source) ? workspace : root;
  }

  #uncopied(): Dependency[] {
    const { root } = this.place;
    return this.all.filter(
      ({ path }) => hasRealParent(join(root, path)) && !existsSync(this.#copyMark(path)),
    );
  }

  #copyMark(path: string): string {
    return join(this.place.layer, "copied", path);
  }
}
