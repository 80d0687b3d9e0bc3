import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, rmSync, statSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createMessageConnection, SocketMessageReader, SocketMessageWriter } from "vscode-jsonrpc/node";
import manifest from "../../package.json";
import { hostMethods } from "../../server/protocol/methods.ts";
import { version } from "../../server/protocol/version.ts";
import { socketPath, storeDirectory } from "../../server/store/location.ts";
import { unixTest } from "../support/platform.ts";
import { isRunning } from "../support/process.ts";
import { failure, project, runCli } from "../support/project.ts";

const hostOf = async (p) => JSON.parse((await p.cli("status", "--json")).stdout).value.host.pid;

test("the handshake's version is the package's", () => {
  expect(version).toBe(manifest.version);
});

unixTest("clients that start at once share one host, on a socket that only this user can reach", async () => {
  const p = await project();
  const clients = await Promise.all([p.open(), p.open(), p.open()]);
  const statuses = await Promise.all(clients.map((client) => client.status()));
  expect(new Set(statuses.map(({ value }) => value.host.pid)).size).toBe(1);
  expect(statSync(dirname(socketPath(statuses[0].value.store))).mode & 0o077).toBe(0);
});

test("a client goes on with a new host after one is stopped or killed", async () => {
  const p = await project();
  const id = await p.change({ "a.txt": "one" });
  const { host } = await p.ok.status();
  expect((await p.cli("host", "stop")).stdout).toBe("Stopped the host.\n");
  await expect.poll(() => isRunning(host.pid)).toBe(false);
  expect((await p.cli("host", "stop")).stdout).toBe("No host is running.\n");
  expect((await p.ok.status()).capture).toBe(id);
  await p.killHost();
  expect((await p.ok.status()).capture).toBe(id);
});

test("a host leaves when it is idle", async () => {
  const p = await project({}, { env: { FORKPOINT_IDLE_SECONDS: "2" } });
  const pid = await hostOf(p);
  await expect.poll(() => isRunning(pid)).toBe(false);
});

test("a host leaves when its store is gone", async () => {
  const p = await project();
  const { host } = await p.ok.status();
  rmSync(p.env.FORKPOINT_HOME, { recursive: true, maxRetries: 5 });
  await expect.poll(() => isRunning(host.pid)).toBe(false);
});

test("a folder that is deleted and made again is seen anew", async () => {
  const p = await project();
  const first = await p.change({ "a.txt": "one" });
  rmSync(p.root, { recursive: true });
  const second = await p.change({ "b.txt": "two" });
  expect((await p.ok.diff({ from: first, to: second })).files).toEqual([
    { path: "a.txt", status: "deleted" },
    { path: "b.txt", status: "added" },
  ]);
});

test("a program that uses the library ends without closing it", async () => {
  const p = await project();
  const script = `import { openWorkspace } from "forkpoint";
    const workspace = await openWorkspace(process.argv[1]);
    process.exitCode = (await workspace.status()).ok ? 7 : 1;`;
  const child = spawn(process.execPath, ["--input-type=module", "-e", script, p.root], { env: p.env });
  expect((await once(child, "exit"))[0]).toBe(7);
});

test("a folder that does not exist is a value", async () => {
  const p = await project();
  const workspace = await p.open({}, join(p.base, "missing"));
  expect(await failure(workspace.status())).toMatchObject({ code: "not_found" });
});

test("without git, the cause and the next step are given", async () => {
  const p = await project();
  const tools = join(p.base, "tools");
  mkdirSync(tools);
  const flock = process.env.PATH.split(":")
    .map((folder) => join(folder, "flock"))
    .find(existsSync);
  if (flock) symlinkSync(flock, join(tools, "flock"));
  const workspace = await p.open({ env: { PATH: tools } });
  expect(await failure(workspace.capture())).toMatchObject({
    code: "git_missing",
    hint: expect.stringContaining("Install git"),
  });
});

test("without git, the command line says so in a new folder", async () => {
  const p = await project();
  const cwd = join(p.base, "other");
  mkdirSync(cwd);
  const { stdout } = await runCli(["capture", "--json"], { cwd, env: { ...p.env, PATH: cwd } });
  expect(JSON.parse(stdout).error).toMatchObject({
    code: "git_missing",
    hint: expect.stringContaining("Install git"),
  });
});

/** Speaks only the handshake of an earlier release. */
async function olderHost(p, { busy }) {
  const server = createServer((socket) => {
    socket.write(`${JSON.stringify({ version: "0.0.9", pid: process.pid })}\n`);
    const connection = createMessageConnection(
      new SocketMessageReader(socket),
      new SocketMessageWriter(socket),
    );
    connection.onRequest(hostMethods.stop, () => {
      if (!busy) server.close();
      if (!busy) setTimeout(() => socket.end(), 10);
      return !busy;
    });
    connection.listen();
  });
  await once(server.listen(socketPath(storeDirectory(p.env.FORKPOINT_HOME, p.root))), "listening");
  onTestFinished(() => void server.close());
}

test("a newer client replaces an idle older host", async () => {
  const p = await project();
  await olderHost(p, { busy: false });
  expect((await p.ok.status()).host.version).toBe(version);
});

test("a newer client leaves a busy older host alone", async () => {
  const p = await project();
  await olderHost(p, { busy: true });
  expect(await failure(p.workspace.status())).toMatchObject({ code: "host_outdated" });
});
