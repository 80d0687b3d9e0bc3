import { execFile, execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { openWorkspace, type Workspace, type WorkspaceOptions } from "forkpoint";
import { expect, onTestFinished } from "vitest";
import { attach, stopHost } from "../../server/client/attach.ts";
import { folderForTest, writeFiles } from "./disk.ts";

export const bin = join(import.meta.dirname, "../../dist/forkpoint.cjs");

/** The library with each answer unwrapped: a failure fails the test. */
export type Succeeding = {
  [Name in Exclude<keyof Workspace, "on" | "close">]: (
    ...args: Parameters<Workspace[Name]>
  ) => Promise<Extract<Awaited<ReturnType<Workspace[Name]>>, { ok: true }>["value"]>;
};

export type Project = Awaited<ReturnType<typeof project>>;

/**
 * A folder with a store home and a HOME of its own, served by the real host.
 * Everything is stopped and removed when the test ends.
 */
export async function project(
  files: Record<string, string | Uint8Array> = {},
  options: WorkspaceOptions = {},
) {
  const base = folderForTest();
  const root = join(base, "project");
  const env = { ...isolatedEnvironment(base), ...options.env };
  for (const folder of [root, join(base, "user")]) fs.mkdirSync(folder);

  const opened: Workspace[] = [];
  const folders = new Set([root]);
  onTestFinished(async () => {
    for (const workspace of opened) await workspace.close();
    for (const folder of folders) if (fs.existsSync(folder)) await stopHost(folder, env);
  });

  /** Another client, on this folder or on another one with the same store home. */
  async function open(more: WorkspaceOptions = {}, folder = root) {
    const workspace = await openWorkspace(folder, { ...options, ...more, env: { ...env, ...more.env } });
    opened.push(workspace);
    folders.add(folder);
    return workspace;
  }

  const write = (contents: typeof files) => writeFiles(root, contents);
  write(files);
  const workspace = await open();
  const ok = succeeding(workspace);
  return {
    base,
    root,
    env,
    /** Answers with results, for tests of failures. */
    workspace,
    ok,
    open,
    write,
    path: (path: string) => join(root, path),
    read: (path: string) => fs.readFileSync(join(root, path), "utf8"),
    exists: (path: string) => Boolean(fs.lstatSync(join(root, path), { throwIfNoEntry: false })),
    remove: (path: string) => fs.rmSync(join(root, path), { recursive: true }),
    /** The text of every file outside `.git`, by path. */
    files: () => textOf(root),
    /** Writes files, captures them, and gives the capture's id. */
    async change(contents: Record<string, string | Uint8Array>, label?: string) {
      write(contents);
      return (await ok.capture({ label })).id;
    },
    /** A file's text as a thread or a capture holds it. */
    async captured(target: string, path: string) {
      return Buffer.from((await ok.file({ target, path })).base64, "base64").toString();
    },
    git: (...args: string[]) =>
      execFileSync("git", args, { cwd: root, env, encoding: "utf8", stdio: "pipe" }),
    cli: (...args: string[]) => runCli(args, { cwd: root, env }),
    spawnCli: (...args: string[]) => spawn(process.execPath, [bin, ...args], { cwd: root, env }),
    /** The next operation starts a new host. */
    stopHost: () => stopHost(root, env),
    async killHost() {
      const { pid } = (await ok.status()).host;
      const witness = await attach(root, env);
      process.kill(pid, "SIGKILL");
      await new Promise((resolve) => witness.resume().once("close", resolve));
      // Other clients in this process learn of it on the same turn of the event loop.
      await new Promise((resolve) => setImmediate(resolve));
    },
  };
}

export function succeeding(workspace: Workspace) {
  return new Proxy({} as Succeeding, {
    get: (_, name) =>
      name === "then"
        ? undefined
        : async (...args) => {
            const result = await workspace[name](...args);
            if (!result.ok) expect.fail(`${String(name)} failed: ${JSON.stringify(result.error)}`);
            return result.value;
          },
  });
}

/** The error of a result that must be a failure. */
export async function failure(pending) {
  const result = await pending;
  if (result.ok) expect.fail(`Expected a failure, and got ${JSON.stringify(result.value)}`);
  return result.error;
}

export function runCli(args: string[], { input = "", ...options }) {
  return new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) => {
    const child = execFile(
      process.execPath,
      [bin, ...args],
      { ...options, encoding: "utf8" },
      (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
    child.stdin?.on("error", () => {}).end(input);
  });
}

function isolatedEnvironment(base: string) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(GIT_|OPENAI_|FORKPOINT_|XDG_|FORCE_COLOR$|NO_COLOR$)/.test(name),
  );
  return {
    ...Object.fromEntries(inherited),
    HOME: join(base, "user"),
    USERPROFILE: join(base, "user"),
    FORKPOINT_HOME: join(base, "home"),
    // They come by the clock, so a test that wants them turns them on.
    FORKPOINT_AUTO_CAPTURE_SECONDS: "0",
    TZ: "UTC",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_AUTHOR_NAME: "Test",
    GIT_AUTHOR_EMAIL: "test@example.invalid",
    GIT_COMMITTER_NAME: "Test",
    GIT_COMMITTER_EMAIL: "test@example.invalid",
  };
}

function textOf(root: string, folder = ""): Record<string, string> {
  const entries = fs.readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = folder + entry.name;
    if (entry.name === ".git") return [];
    if (entry.isDirectory()) return Object.entries(textOf(root, `${path}/`));
    return entry.isFile() ? [[path, fs.readFileSync(join(root, path), "utf8")]] : [];
  });
  return Object.fromEntries(entries);
}
