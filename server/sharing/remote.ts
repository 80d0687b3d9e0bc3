/**
 * Git between a remote and a bare repository of Forkpoint's own. It has the user's credentials and their settings for
 * the network, and never runs in their repository, so that nothing is written there.
 */
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { Failure, messageOf } from "../protocol/errors.ts";
import { gitIn } from "../repository/git.ts";

export interface Remote {
  /** For people. It holds no password. */
  title: string;
  /** Names it in files and refs. */
  key: string;
  url: string;
  /** The user's name, as git has it. */
  user: string | undefined;
  env: NodeJS.ProcessEnv;
}

/** Git reports progress all the time, so silence means a prompt that nobody sees, or a dead line. */
const SILENCE_MS = 60_000;
const NETWORK_SETTING = /^(credential|http|url|protocol|ssh|safe)\.|^core\.(sshcommand|gitproxy|askpass)$/;
const INHERITED = /^GIT_(SSH|SSL|HTTP|PROXY|ASKPASS|EXEC_PATH|ALLOW_PROTOCOL)/i;
const OWN_SETTINGS = {
  "fetch.fsckObjects": "true",
  // One pack is much quicker to write than many files.
  "fetch.unpackLimit": "1",
  "gc.autoDetach": "false",
  "maintenance.autoDetach": "false",
};

/** `top` is where git would take a relative path from. */
export async function findRemote(
  top: string,
  caller: NodeJS.ProcessEnv,
  given: string | undefined,
  way: "fetch" | "push",
): Promise<Remote> {
  const git = gitIn(top, caller);
  const settings = (await git.fields(["config", "--list", "-z"])).map((entry) => {
    const [key = "", ...value] = entry.split("\n");
    return [key, value.length > 0 ? value.join("\n") : "true"] as const;
  });
  const valueOf = (wanted: string): string | undefined => settings.findLast(([key]) => key === wanted)?.[1];
  const names = [...new Set(settings.flatMap(([key]) => /^remote\.(.+)\.url$/.exec(key)?.slice(1) ?? []))];
  const name = given ?? (names.includes("origin") ? "origin" : names.length === 1 ? names[0] : undefined);
  const located = (url: string): string => (existsSync(resolve(top, url)) ? resolve(top, url) : url);
  const isNamed = name !== undefined && names.includes(name);
  const url = isNamed
    ? await git.text(["remote", "get-url", ...(way === "push" ? ["--push"] : []), "--", name])
    : /[:/\\]/.test(name ?? "") && name;
  if (!url) {
    const hint =
      names.length > 0
        ? `Choose one with --remote: ${names.join(", ")}.`
        : "Add one with `git remote add`, or give an address with --remote.";
    if (name) throw new Failure("remote_failed", `Git has no remote "${name}".`, hint);
    throw new Failure("invalid_argument", "Git has no remote named origin.", hint);
  }
  // Git has applied its rewriting rules to the address of a named remote already.
  const passed = [
    ...settings.filter(([key]) => NETWORK_SETTING.test(key) && !(isNamed && key.startsWith("url."))),
    ...Object.entries(OWN_SETTINGS),
  ];
  return {
    title: name === url ? withoutPassword(url) : `${name} (${withoutPassword(url)})`,
    key: createHash("sha256")
      .update(withoutPassword(located(url)))
      .digest("hex")
      .slice(0, 12),
    url: located(url),
    user: valueOf("user.name") ?? caller.GIT_AUTHOR_NAME,
    env: {
      ...Object.fromEntries(
        Object.entries(caller).filter(([variable]) => !/^GIT_/i.test(variable) || INHERITED.test(variable)),
      ),
      ...Object.fromEntries(
        passed.flatMap(([key, value], at) => [
          [`GIT_CONFIG_KEY_${at}`, key],
          [`GIT_CONFIG_VALUE_${at}`, value],
        ]),
      ),
      GIT_CONFIG_COUNT: String(passed.length),
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_TERMINAL_PROMPT: "0",
      GCM_INTERACTIVE: "never",
      SSH_ASKPASS_REQUIRE: "never",
      LC_ALL: "C",
    },
  };
}

/** Gives git's output, or throws `remote_failed`. */
export function exchange(
  remote: Remote,
  repository: string,
  args: string[],
  signal: AbortSignal,
): Promise<string> {
  signal.throwIfAborted();
  // In a session of its own, ssh has no terminal to ask at, and all that git starts can be ended with it.
  const detached = process.platform !== "win32";
  const child = spawn("git", ["--git-dir", repository, ...args], {
    cwd: repository,
    env: remote.env,
    stdio: ["ignore", "pipe", "pipe"],
    detached,
    windowsHide: true,
  });
  return new Promise((done, fail) => {
    let [output, complaint] = ["", ""];
    const end = (reason: unknown): void => {
      if (child.pid !== undefined && child.exitCode === null && child.signalCode === null)
        process.kill(detached ? -child.pid : child.pid);
      fail(reason);
    };
    const cancel = (): void => end(signal.reason);
    const watchdog = setTimeout(
      () => end(failure(remote, `it was silent for ${SILENCE_MS / 1000} s`)),
      SILENCE_MS,
    );
    signal.addEventListener("abort", cancel);
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      output += text;
      watchdog.refresh();
    });
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      complaint = (complaint + text).slice(-4000);
      watchdog.refresh();
    });
    child.once("error", (error) => fail(failure(remote, messageOf(error))));
    child.once("close", (code) => {
      clearTimeout(watchdog);
      signal.removeEventListener("abort", cancel);
      const said = complaint
        .split(/[\r\n]+/)
        .map((line) => line.trim())
        .filter(
          (line) => line && !/\d+% \(|^(remote: )?(Total|Enumerating|Delta|To |From |hint:)/.test(line),
        );
      if (code === 0) done(output);
      else fail(failure(remote, said.join(" ").slice(0, 600) || `git's exit code was ${code}`));
    });
  });
}

function failure({ title }: Remote, cause: string): Failure {
  return new Failure(
    "remote_failed",
    `Git could not finish with ${title}: ${withoutPassword(cause).replace(/\.$/, "")}.`,
    "Check that `git fetch` and `git push` work there without asking for anything, and that it takes refs under refs/forkpoint/.",
  );
}

function withoutPassword(text: string): string {
  return text.replace(/(https?:\/\/)[^/\s]*@/g, "$1");
}
