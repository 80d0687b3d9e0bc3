import { createHash } from "node:crypto";
import { constants, existsSync, readdirSync, readFileSync } from "node:fs";
import { cp, mkdir, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { splitPath } from "../../files/paths.ts";
import { statsOf } from "../../files/read-file.ts";
import { isWithin } from "../../protocol/containment.ts";
import { parseObject } from "../../protocol/json.ts";
import { ifPresent } from "../../store/durable.ts";
import { hasRealParent, realPath } from "../paths.ts";
import type { ForkPaths } from "./layers.ts";
import { KEPT } from "./layers.ts";
import { removeTree } from "../../store/remove-tree.ts";
import { moveInto } from "./move.ts";
import { relocate, sitePackages } from "./relocate.ts";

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

/** Where a copy's scripts believe the project to be, and the stamp of what it was copied from. */
interface CopyMark {
  at?: string;
  source?: string;
}

/** Differs after an install, without a walk through every package: installers rewrite a list of theirs, or name folders by version. Undefined where neither holds. */
function stampOf(folder: string): string | undefined {
  const packages = sitePackages(folder);
  if (packages.length === 0 && !readdirSync(folder).some((name) => INSTALL_LIST.test(name))) return undefined;
  const entries = [folder, ...packages].flatMap((each) =>
    (ifPresent(() => readdirSync(each, { withFileTypes: true })) ?? [])
      .filter((entry) => entry.name !== "__pycache__" && !(entry.isDirectory() && entry.name.startsWith(".")))
      .map((entry) =>
        entry.isFile() && INSTALL_LIST.test(entry.name)
          ? readFileSync(join(each, entry.name), "latin1")
          : entry.name,
      ),
  );
  return createHash("sha1").update(entries.sort().join("\0")).digest("hex");
}

const INSTALL_LIST =
  /^(\.package-lock\.json|\.modules\.yaml|\.yarn-(integrity|state\.yml)|modules\.txt|Manifest\.lock)$/;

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
      const stamp = stampOf(source);
      const options = { recursive: true, verbatimSymlinks: true, preserveTimestamps: true };
      const filter = (): boolean => !signal?.aborted;
      await cp(source, join(staging, path), { ...options, mode: constants.COPYFILE_FICLONE, filter });
      if (signal?.aborted) return;
      await moveInto(staging, this.place.root);
      await this.#mark(path, { at: this.place.workspace, source: stamp });
    }
  }

  /** For commands that see the scratch files at their own path. */
  async relocate(): Promise<void> {
    const { root, workspace } = this.place;
    for (const { path } of this.all) {
      const mark = this.#readMark(path);
      if (!mark || mark.at === root) continue;
      await relocate(join(root, path), mark.at ?? workspace, root);
      await this.#mark(path, { ...mark, at: root });
    }
  }

  /** Takes over the copies that an earlier check left in `spare`, if nothing was installed in the folder since. */
  async adoptCopies(spare: string): Promise<void> {
    const left = new Dependencies(this.all, { ...this.place, layer: spare, root: join(spare, KEPT) });
    for (const { path, source } of this.borrowed())
      if (left.#isCopyOf(path, source)) await left.#handOver(path, this.place);
  }

  /** Leaves in `spare` the copies that no command installed anything in, since making one takes seconds. */
  async leaveCopies(spare: string): Promise<void> {
    for (const { path, source } of this.all)
      if (this.#isCopyOf(path, source)) await this.#handOver(path, { layer: spare, root: join(spare, KEPT) });
  }

  #isCopyOf(path: string, source: string): boolean {
    const [mark, copy] = [this.#readMark(path), join(this.place.root, path)];
    return (
      mark?.source !== undefined &&
      realPath(copy) === copy &&
      mark.source === stampOf(source) &&
      mark.source === stampOf(copy)
    );
  }

  async #handOver(path: string, to: Pick<ForkPaths, "root" | "layer">): Promise<void> {
    const moves = [
      [join(this.place.root, path), join(to.root, path)],
      [this.#copyMark(path), join(to.layer, "copied", path)],
    ] as const;
    for (const [from, target] of moves) {
      await removeTree(target);
      await mkdir(dirname(target), { recursive: true });
      await rename(from, target);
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

  async #mark(path: string, mark: CopyMark): Promise<void> {
    await mkdir(dirname(this.#copyMark(path)), { recursive: true });
    await writeFile(this.#copyMark(path), JSON.stringify(mark));
  }

  #readMark(path: string): CopyMark | undefined {
    const text = ifPresent(() => readFileSync(this.#copyMark(path), "utf8"));
    return text === undefined ? undefined : (parseObject(text) ?? {});
  }

  #copyMark(path: string): string {
    return join(this.place.layer, "copied", path);
  }
}
