import { createHash } from "node:crypto";
import fs from "node:fs";
import { join, relative } from "node:path";
import { onTestFinished } from "vitest";
import { temporaryFolder, writeInto } from "../../scripts/files.ts";

/** An empty folder that lasts for one test. */
export function folderForTest() {
  const folder = temporaryFolder("test");
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

export function writeFiles(root: string, files: Record<string, string | Uint8Array>) {
  for (const [path, contents] of Object.entries(files)) writeInto(root, path, contents);
}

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

/** Every file under a directory, by its relative path. */
export function filesUnder(directory: string) {
  return fs
    .readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(directory, join(entry.parentPath, entry.name)))
    .sort();
}

export function contentsUnder(directory: string) {
  return Object.fromEntries(
    filesUnder(directory).map((path) => [path, fs.readFileSync(join(directory, path), "latin1")]),
  );
}

/** Bytes that do not compress, the same for the same seed. */
export function noise(seed: string | number, length: number) {
  return createHash("shake256", { outputLength: length }).update(String(seed)).digest();
}
