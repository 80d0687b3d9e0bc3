import { spawn } from "node:child_process";
import { once } from "node:events";
import { realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { describe, expect, test } from "vitest";
import { type Command, runCommand } from "../../server/sandbox/command.ts";
import { isLinux } from "../support/platform.ts";
import { isRunning } from "../support/process.ts";

const run = (command: string, options: Partial<Command> = {}) =>
  runCommand({ command, env: process.env, timeoutMs: 60_000, ...options }, { directory: tmpdir() });

const pidsIn = (output: string) => output.trim().split(" ").map(Number);

/** A plain child, one in a session of its own, and one that ignores SIGTERM. It prints their ids. */
const stubbornTree = `sleep 300 & a=$!; setsid sleep 300 & b=$!; (trap '' TERM; exec sleep 300) & echo $a $b $!; wait`;

describe.runIf(isLinux)("a command", () => {
  test("gives its exit code, and its two outputs in order", async () => {
    const result = await run("echo one; echo two > /dev/stderr; echo three; exit 3");
    expect(result).toMatchObject({ ended: "exited", exitCode: 3, output: "one\ntwo\nthree\n" });
  });

  test("gets the caller's environment without the key under any name", async () => {
    const key = "sk-0123456789";
    const env = { MINE: "yes", OPENAI_API_KEY: key, COPY: `Bearer ${key}`, ELECTRON_RUN_AS_NODE: "1" };
    const { output } = await run("env", { env });
    expect(output).toContain("MINE=yes");
    expect(output).not.toMatch(/sk-0123|ELECTRON_RUN_AS_NODE|OPENAI_API_KEY/);
  });

  test("knows its folder by the real path, also when its caller came through a link", async () => {
    const { output } = await run("pwd", { env: { PWD: `/proc/self/root${tmpdir()}` } });
    expect(output).toBe(`${realpathSync(tmpdir())}\n`);
  });

  test("keeps the start and the end of a flood", async () => {
    let streamed = 0;
    const onOutput = (text: string) => (streamed += text.length);
    const { output } = await run("seq 1000000", { maxOutputCharacters: 100, onOutput });
    expect(output).toMatch(/^1\n2\n[^[]*\[6,888,796 characters of output truncated\][^[]*\n1000000\n$/);
    expect(streamed).toBeLessThan(200_000);
  });

  test("that never ends is timed out", async () => {
    expect(await run("sleep 300", { timeoutMs: 50 })).toMatchObject({ ended: "timeout", exitCode: null });
  });

  test("takes what it left in the background with it", async () => {
    const { output, exitCode } = await run("sleep 300 & echo $!");
    expect([exitCode, isRunning(Number(output))]).toEqual([0, false]);
  });

  test("that cannot start is an error", async () => {
    await expect(run("echo \0")).rejects.toMatchObject({ code: "invalid_argument" });
    await expect(run("x".repeat(200_000))).rejects.toMatchObject({ code: "limit_exceeded" });
    const lost = runCommand({ command: "true", env: {}, timeoutMs: 1000 }, { directory: "/no/such/folder" });
    await expect(lost).rejects.toMatchObject({ code: "ENOENT" });
  });

  test.concurrent("loses its whole tree on cancel", async ({ expect }) => {
    const stop = new AbortController();
    const result = await run(stubbornTree, { signal: stop.signal, onOutput: () => stop.abort() });
    expect(result.ended).toBe("cancelled");
    await expect.poll(() => pidsIn(result.output).map(isRunning)).toEqual([false, false, false]);
  });

  test.concurrent("loses its whole tree when the host is killed", async ({ expect }) => {
    const script = `import { runCommand } from "./server/sandbox/command.ts";
      await runCommand({ command: process.argv[1], env: process.env, timeoutMs: 60000, onOutput: console.log }, { directory: "/" });`;
    const host = spawn(process.execPath, ["--import=tsx", "--input-type=module", "-e", script, stubbornTree]);
    const pids = pidsIn(String(await once(host.stdout, "data")));
    expect(pids.map(isRunning)).toEqual([true, true, true]);
    host.kill("SIGKILL");
    await expect.poll(() => pids.map(isRunning)).toEqual([false, false, false]);
  });
});
