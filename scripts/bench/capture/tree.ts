import {
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";

/** The tree that every contender gets a copy of. */
export class Tree {
  /** Its files and links, in order. */
  readonly paths: string[] = [];
  readonly #links = new Set<string>();

  constructor(private readonly source: string) {
    this.#list("");
    this.paths.sort();
  }

  /** This many files, evenly spread over the tree. None is a link or has a say in what is ignored. */
  sample(count: number): string[] {
    const plain = this.paths.filter((path) => !this.#links.has(path) && !/(^|\/)\./.test(path));
    if (plain.length < count) throw new Error(`${this.source} has fewer than ${count} files.`);
    return Array.from(
      { length: count },
      (_, at) => plain[Math.floor(((at + 0.5) * plain.length) / count)] ?? "",
    );
  }

  /** A copy from an earlier run is used again. */
  copyTo(folder: string, paths: Iterable<string> = this.paths): string {
    if (existsSync(folder)) return folder;
    const unfinished = `${folder}.unfinished`;
    rmSync(unfinished, { recursive: true, force: true });
    for (const path of paths) {
      const [from, to] = [join(this.source, path), join(unfinished, path)];
      mkdirSync(dirname(to), { recursive: true });
      if (this.#links.has(path)) symlinkSync(readlinkSync(from), to);
      // Debian's copy of the Linux source ends its rules by ignoring everything.
      else if (path === ".gitignore")
        writeFileSync(to, readFileSync(from, "utf8").replace("/*\n!/debian/\n", ""));
      else copyFileSync(from, to, constants.COPYFILE_FICLONE);
    }
    renameSync(unfinished, folder);
    return folder;
  }

  /** Brings a copy into the system's cache, so that no contender is timed on a colder disk than another. */
  readCopy(folder: string): void {
    for (const path of this.paths) if (!this.#links.has(path)) readFileSync(join(folder, path));
  }

  #list(folder: string): void {
    for (const entry of readdirSync(join(this.source, folder), { withFileTypes: true })) {
      const path = folder + entry.name;
      if (entry.name === ".git") continue;
      if (entry.isSymbolicLink()) this.#links.add(path);
      if (entry.isDirectory()) this.#list(`${path}/`);
      else this.paths.push(path);
    }
  }
}
