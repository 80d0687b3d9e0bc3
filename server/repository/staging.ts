import { mkdir, readFile, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { removeTree } from "../store/remove-tree.ts";
import { encodePath, systemPath } from "../protocol/path-bytes.ts";
import { PRIVATE_DIRECTORY, temporaryPath } from "../store/durable.ts";
import type { Mode } from "../store/objects.ts";
import { treeish } from "./commits.ts";
import { fieldsOf, type Git } from "./git.ts";
import type { Layout } from "./layout.ts";

export interface WorkingFile {
  path: string;
  mode: Mode;
  read(): Promise<Buffer>;
}

export interface StagingPlace {
  git: Git;
  layout: Layout;
  /** A private directory to work in. */
  under: string;
}

/** Runs `work` on a throw-away index that starts as `commit`. */
export async function withStaging<Value>(
  place: StagingPlace,
  commit: string | null,
  work: (staging: Staging) => Promise<Value>,
): Promise<Value> {
  const directory = temporaryPath(place.under);
  try {
    await mkdir(join(directory, "objects"), { recursive: true, mode: PRIVATE_DIRECTORY });
    const staging = new Staging(place, directory);
    await staging.start(commit);
    return await work(staging);
  } finally {
    await removeTree(directory);
  }
}

/**
 * An index and a working tree apart from the user's. Through it, git itself converts between a folder's bytes
 * and the repository's, by the user's line-ending rules and filters. Paths are relative to the folder.
 */
export class Staging {
  readonly #tree: string;
  readonly #env: Record<string, string>;
  readonly #settings = ["core.splitIndex", "core.sparseCheckout", "index.sparse", "core.safecrlf"].map(
    (name) => `${name}=false`,
  );

  constructor(
    private readonly place: StagingPlace,
    private readonly directory: string,
  ) {
    this.#tree = join(directory, "tree");
    this.#env = {
      GIT_DIR: place.layout.gitDirectory,
      GIT_WORK_TREE: this.#tree,
      GIT_INDEX_FILE: join(directory, "index"),
    };
  }

  async start(commit: string | null): Promise<void> {
    await this.#emptyTree();
    await this.#run(["read-tree", await treeish(this.place.git, commit)]);
  }

  /** The ids that the files would get. No object is written, so the index is of no further use. */
  async identify(files: WorkingFile[]): Promise<Map<string, string>> {
    this.#settings.push(this.#ownLargeFiles());
    await this.#update(files, ["--info-only"]);
    const entries = fieldsOf(await this.#run(["ls-files", "-z", "--stage"]));
    const pathOf = (entry: string): string =>
      entry.slice(entry.indexOf("\t") + 1 + this.place.layout.prefix.length);
    const inFolder = entries.filter((entry) =>
      entry.startsWith(this.place.layout.prefix, entry.indexOf("\t") + 1),
    );
    return new Map(inFolder.map((entry) => [pathOf(entry), entry.split(" ")[1] ?? ""]));
  }

  /** The bytes that a checkout would give each path, one at a time. For a link they are its target. */
  async *checkOut(paths: string[]): AsyncGenerator<[path: string, bytes: Buffer]> {
    const made = fieldsOf(await this.#run(["checkout-index", "--temp", "-z", "--stdin"], paths));
    for (const [at, path] of paths.entries()) {
      yield [path, await readFile(join(this.#tree, made[at]?.split("\t")[0] ?? ""))];
    }
  }

  /** From here on, new objects go away with this staging and never enter the repository. */
  keepObjectsApart(): void {
    this.#settings.push(this.#ownLargeFiles());
    this.#env.GIT_OBJECT_DIRECTORY = join(this.directory, "objects");
    this.#env.GIT_ALTERNATE_OBJECT_DIRECTORIES = JSON.stringify(
      join(this.place.layout.commonDirectory, "objects"),
    );
  }

  /** Stages changes as `git add` and `git rm` would, and gives the tree that the index then holds. */
  async stage(files: WorkingFile[], removed: string[]): Promise<string> {
    await this.#run(["update-index", "--force-remove", "-z", "--stdin"], removed);
    await this.#update(files, []);
    return (await this.#run(["write-tree"])).toString().trim();
  }

  /** What `git diff-index` prints for the index against a commit. */
  async compare(commit: string | null, options: string[]): Promise<Buffer> {
    return this.#run(["diff-index", "--cached", ...options, await treeish(this.place.git, commit), "--"]);
  }

  async #update(files: WorkingFile[], options: string[]): Promise<void> {
    await this.#emptyTree();
    for (const file of files) {
      const path = join(this.#tree, this.place.layout.prefix, file.path);
      await mkdir(systemPath(dirname(path)), { recursive: true });
      const bytes = await file.read();
      // `wx`: where two names differ only in case, the second must not be written through the first.
      if (file.mode === "symlink") await symlink(bytes, systemPath(path));
      else
        await writeFile(systemPath(path), bytes, {
          flag: "wx",
          mode: file.mode === "executable" ? 0o700 : 0o600,
        });
    }
    const paths = files.map(({ path }) => path);
    await this.#run(["update-index", "--add", "--replace", ...options, "-z", "--stdin"], paths);
  }

  async #emptyTree(): Promise<void> {
    await removeTree(this.#tree);
    await mkdir(this.#tree);
  }

  /** Git LFS's filter stores each file that it is shown, by default in the user's repository. */
  #ownLargeFiles(): string {
    return `lfs.storage=${join(this.directory, "lfs")}`;
  }

  #run(args: string[], paths: string[] = []): Promise<Buffer> {
    const input = Buffer.concat(paths.map((path) => encodePath(`${this.place.layout.prefix}${path}\0`)));
    const settings = this.#settings.flatMap((setting) => ["-c", setting]);
    return this.place.git.bytes([...settings, ...args], { cwd: this.#tree, env: this.#env, input });
  }
}
