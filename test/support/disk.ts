import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";

/**
 * Every file and link under `root`, outside the `unseen` names, as `MODE BYTES` or `link TARGET`. Paths and bytes are read as
 * Latin-1, so that any two that differ show it.
 */
export function onDisk(root: string, unseen = [".git"], folder = ""): Record<string, string> {
  const at = (path: string) => Buffer.concat([Buffer.from(`${root}/`), Buffer.from(path, "latin1")]);
  return Object.fromEntries(
    fs.readdirSync(at(folder), "latin1").flatMap((name) => {
      const path = folder + name;
      const stats = fs.lstatSync(at(path));
      if (unseen.includes(name)) return [];
      if (stats.isDirectory()) return Object.entries(onDisk(root, unseen, `${path}/`));
      if (stats.isSymbolicLink()) return [[path, `link ${fs.readlinkSync(at(path), "latin1")}`]];
      if (!stats.isFile()) return [[path, "special"]];
      return [[path, `${(stats.mode & 0o777).toString(8)} ${fs.readFileSync(at(path), "latin1")}`]];
    }),
  );
}

/** The inode and the times of everything under `root`: equal before and after means that nothing was touched. */
export function stamps(root: string): Record<string, string> {
  return Object.fromEntries(
    fs.readdirSync(root, { recursive: true, encoding: "utf8" }).map((path) => {
      const { ino, mtimeNs, ctimeNs } = fs.lstatSync(join(root, path), { bigint: true });
      return [path, `${ino} ${mtimeNs} ${ctimeNs}`];
    }),
  );
}

export function modeOf(path: string) {
  return fs.lstatSync(path).mode & 0o777;
}

/** Stock git on a store's repository. */
export function storeGit(repository: string, ...args: string[]) {
  return execFileSync("git", ["--git-dir", repository, ...args], {
    env: { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" },
    encoding: "latin1",
    stdio: "pipe",
    maxBuffer: 1 << 28,
  });
}

/** The contents of every blob in a store. */
export function storedBlobs(repository: string) {
  const output = storeGit(repository, "cat-file", "--batch-all-objects", "--batch");
  const blobs = new Set<string>();
  for (let at = 0; at < output.length; ) {
    const start = output.indexOf("\n", at) + 1;
    const [, type, size] = output.slice(at, start).split(" ");
    if (type === "blob") blobs.add(output.slice(start, start + Number(size)));
    at = start + Number(size) + 1;
  }
  return blobs;
}
