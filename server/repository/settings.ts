import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import type { Git } from "./git.ts";
import type { Layout } from "./layout.ts";

/** What the user's git configuration says about ignoring. */
export interface IgnoreSettings {
  excludesFile: string;
  ignoreCase: boolean;
  /** Every file that could change these, whether or not it exists. */
  sources: string[];
}

export async function readIgnoreSettings(
  git: Git,
  layout: Layout,
  env: NodeJS.ProcessEnv,
): Promise<IgnoreSettings> {
  const home = env.HOME ?? homedir();
  const userDirectory = join(env.XDG_CONFIG_HOME || join(home, ".config"), "git");
  const expand = (from: string, path: string): string =>
    path.startsWith("~/") ? join(home, path.slice(2)) : resolve(from, path);
  const sources = new Set([
    join(userDirectory, "config"),
    env.GIT_CONFIG_GLOBAL ?? join(home, ".gitconfig"),
    join(layout.commonDirectory, "config"),
    join(layout.gitDirectory, "config.worktree"),
  ]);
  let excludesFile = join(userDirectory, "ignore");
  let ignoreCase = false;
  const listing = (await git.ask(["config", "--list", "--show-origin", "-z"], { cwd: layout.top })) ?? "";
  for (const [, origin = "", key = "", value] of listing.matchAll(ENTRY_IN_FILE)) {
    const file = resolve(layout.top, origin);
    sources.add(file);
    if (key === "core.excludesfile") excludesFile = expand(layout.top, value ?? "");
    if (key === "core.ignorecase") ignoreCase = !/^(false|no|off|0|)$/i.test(value ?? "true");
    if (/^include(if\..*)?\.path$/.test(key)) sources.add(expand(dirname(file), value ?? ""));
  }
  return { excludesFile, ignoreCase, sources: [...sources] };
}

/** A yes-or-no setting. Undefined where it is not set. */
export async function flag(git: Git, name: string): Promise<boolean | undefined> {
  const value = await git.ask(["config", "--type=bool", name]);
  return value === undefined ? undefined : value === "true";
}

// oxlint-disable-next-line no-control-regex -- git separates fields with NUL
const ENTRY_IN_FILE = /(?<=^|\0)file:([^\0]*)\0([^\n\0]*)(?:\n([^\0]*))?(?=\0)/g;
