import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { writeInto } from "../../scripts/files.ts";
import type { Project } from "../support/project.ts";

/** Ten numbered lines, some of them replaced. */
export function text(replaced: Record<number, string> = {}, ending = "\n") {
  return Array.from({ length: 10 }, (_, at) => (replaced[at + 1] ?? `line ${at + 1}`) + ending).join("");
}

/** Makes an empty project a clone of a teammate's repository that holds `files`. */
export function cloned<P extends Project>(p: P, files: Record<string, string>, ...cloneOptions: string[]) {
  const origin = join(p.base, "origin");
  const theirs = (...args: string[]) => execFileSync("git", args, { cwd: origin, env: p.env, stdio: "pipe" });
  /** The teammate commits. Null deletes a file. */
  function teammate(changes: Record<string, string | null>) {
    for (const [path, content] of Object.entries(changes)) {
      if (content === null) fs.rmSync(join(origin, path));
      else writeInto(origin, path, content);
    }
    theirs("add", "--all", "--force");
    theirs("commit", "-m", "Theirs");
  }
  fs.mkdirSync(origin);
  theirs("init", "-b", "main");
  teammate(files);
  p.git("clone", ...cloneOptions, origin, ".");
  return {
    ...p,
    teammate,
    pull: () => p.git("pull", "--rebase", "--autostash"),
    commit(message = "Mine") {
      p.git("add", "--all");
      p.git("commit", "-m", message);
    },
    /** A thread's captures, each as its kind and the paths that it changed. */
    async story(thread?: string) {
      const captures = await p.ok.forkPoints({ thread });
      const told: string[] = [];
      for (const { id, kind, parent } of captures.slice(1)) {
        const { files } = await p.ok.diff({ from: parent, to: id });
        told.push([kind, ...files.map(({ path }) => path)].join(" "));
      }
      return told;
    },
    /** A hash of each file in `.git`. */
    gitFiles: () =>
      Object.fromEntries(
        (fs.readdirSync(p.path(".git"), { recursive: true }) as string[])
          .filter((path) => fs.statSync(p.path(`.git/${path}`)).isFile())
          .map((path) => [
            path,
            createHash("sha1")
              .update(fs.readFileSync(p.path(`.git/${path}`)))
              .digest("hex"),
          ]),
      ),
  };
}
