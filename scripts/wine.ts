/** Drives the built command line on Windows builds of Node and git, under Wine, in a prefix of its own. */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import which from "which";
import type { Captured, Status } from "../server/protocol/operations/captures.ts";
import type { Verified } from "../server/protocol/operations/storage.ts";
import { commandLine } from "./built.ts";
import { bundle } from "./bundle.ts";
import { forWindowsFromCondaForge } from "./conda.ts";
import { temporaryFolder, writeInto } from "./files.ts";

type Files = Record<string, Buffer>;

const COMMAND_TIMEOUT_MS = 120_000;
const FOLDER = "My projéct";
const FIRST: Files = {
  ".gitignore": Buffer.from(".env\r\n"),
  "crlf.txt": Buffer.from("one\r\ntwo\r\n"),
  "mixed.txt": Buffer.from("\ufeffone\r\ntwo\nthree\r"),
  "naïve café.txt": Buffer.from("é\r\n", "latin1"),
  "日本語/ファイル.txt": Buffer.from("\ufeff文\r\n", "utf16le"),
  "bytes.bin": Buffer.from(Array.from({ length: 256 }, (_, byte) => byte)),
};

if (!["wine", "wineserver"].every((name) => which.sync(name, { nothrow: true })))
  stop("Wine is not on the PATH. On Debian or Ubuntu, install it with `apt-get install wine wine64`.");
const nodeProgram = windowsProgram("FORKPOINT_WINE_NODE", "node.exe", "nodejs=20");
const gitProgram = windowsProgram("FORKPOINT_WINE_GIT", "Library/bin/git.exe", "git");
await bundle();

const base = temporaryFolder("wine");
const drive = join(base, "prefix/drive_c");
const root = join(drive, FOLDER);
const env = {
  PATH: process.env.PATH,
  HOME: base,
  // Wine turns the names on the disk into Unicode by the locale.
  LC_ALL: "C.UTF-8",
  WINEPREFIX: dirname(drive),
  WINEDEBUG: "-all",
  // No offer to download Mono or Gecko, no menu entries, and no debugger that waits after a crash.
  WINEDLLOVERRIDES: "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
  WINEPATH: `Z:${dirname(gitProgram).replaceAll("/", "\\")}`,
  FORKPOINT_AUTO_CAPTURE_SECONDS: "0",
  GIT_CONFIG_NOSYSTEM: "1",
};

process.once("exit", () => {
  // The prefix chooses the server, so this ends only what was started here.
  for (const flag of ["--kill", "--wait"]) spawnSync("wineserver", [flag], { env, stdio: "ignore" });
  fs.rmSync(base, { recursive: true, force: true });
});
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => stop("Interrupted."));

// Node refuses to start on the Windows 7 that older Wines claim to be.
wine("winecfg", "-v", "win10");
fs.cpSync(dirname(commandLine), join(drive, "Program Files/Forkpoint"), { recursive: true });
const versions = [wine("--version"), wine(nodeProgram, "--version"), wine(gitProgram, "--version")];
console.log(versions.map((version) => String(version).trim()).join(", "));
await scenario();
console.log("Every step passed.");

async function scenario(): Promise<void> {
  write({ ...FIRST, ".env": Buffer.from("ignored") });
  git("init", "-q", "-b", "main");
  git("config", "core.autocrlf", "true");
  git("config", "user.name", "Test");
  git("config", "user.email", "test@example.invalid");
  commit(".");

  const first = forkpoint<Captured>("capture");
  assert.equal(first.created, true);
  assert.deepEqual(first.skipped, [
    { path: ".env", reason: "ignored" },
    { path: ".git", reason: "repository" },
  ]);
  assert.equal(forkpoint<Captured>("capture").created, false);
  assert.equal(status().root, `C:\\${FOLDER}`);
  assert.match(status().store, /^C:\\users\\.+\\AppData\\Local\\forkpoint\\/i);
  await passed("a capture leaves out an ignored file, and is stored under %LOCALAPPDATA%");

  const path = "日本語/ファイル.txt";
  assert.deepEqual(run("cat", first.id, path.replace("/", "\\")), FIRST[path]);
  await passed("cat takes a path with a backslash");

  write({ "crlf.txt": Buffer.from("one\nedited\n"), "новый/ü.txt": Buffer.from("new\r\n") });
  fs.rmSync(join(root, "日本語"), { recursive: true });
  assert.equal(forkpoint<Captured>("capture").changed, 3);
  write({ "mixed.txt": Buffer.from("not captured\r\n"), ".env": Buffer.from("still ignored") });
  const edited = onDisk();
  const original = { ...FIRST, ".env": Buffer.from("still ignored") };
  forkpoint("goto", first.id);
  expectOnDisk(original);
  await passed("goto brings back CRLF, binary files and non-ASCII names byte for byte");

  forkpoint("undo");
  expectOnDisk(edited);
  await passed("undo brings back the edits, with one that was not captured");

  forkpoint("fork", first.id, "--name", "idea");
  assert.equal(status().thread, "idea");
  expectOnDisk(original);
  const idea = { "naïve café.txt": Buffer.from("idea\r\n") };
  write(idea);
  forkpoint("goto", "main");
  expectOnDisk(edited);
  await passed("a fork has files of its own");

  const committed = { "committed.txt": Buffer.from("committed\r\n") };
  write(committed);
  commit("committed.txt");
  const head = git("rev-parse", "HEAD");
  forkpoint("goto", "idea");
  expectOnDisk({ ...original, ...idea });
  assert.equal(git("rev-parse", "HEAD"), head);
  forkpoint("goto", "main");
  expectOnDisk({ ...edited, ...committed });
  await passed("goto crosses a git commit both ways, and HEAD stays");

  const ends = {
    stopped: (): unknown => run("host", "stop"),
    killed: (): unknown => wine(nodeProgram, "-e", `process.kill(${status().host.pid})`),
  };
  for (const [how, end] of Object.entries(ends)) {
    const before = status();
    end();
    write({ "meanwhile.txt": Buffer.from(how) });
    const after = status();
    assert.notEqual(after.host.pid, before.host.pid);
    assert.equal(after.capture, before.capture);
    const present = onDisk();
    forkpoint("goto", first.id);
    expectOnDisk(original);
    forkpoint("undo");
    expectOnDisk(present);
    await passed(`a new host goes on after one is ${how}`);
  }

  write({ "tool.cmd": Buffer.from("@echo first\r\n") });
  forkpoint("capture");
  const script = [
    "tool",
    "if exist nothing echo skipped",
    "if exist tool.cmd (",
    "  echo second",
    ")",
    "exit 7",
  ];
  const [checked] = forkpoint<{ exitCode: number; output: string }[]>("check", script.join("\n"), "main");
  assert.deepEqual([checked?.exitCode, checked?.output.split("\n", 2)], [7, ["first", "second"]]);
  await passed("every line of a command runs, also after a batch file");

  const { records, objects, notices } = forkpoint<Verified>("verify");
  assert.ok(records > 0 && objects > 0);
  assert.deepEqual(notices, []);
  git("fsck", "--strict");
  run("host", "stop");
  await passed("verify and git fsck find nothing wrong");
}

async function passed(step: string): Promise<void> {
  console.log(`ok  ${step}`);
  // The steps block, so this is where a signal is heard.
  await delay(0);
}

function status(): Status {
  return forkpoint<Status>("status");
}

function forkpoint<Value>(...words: string[]): Value {
  return (JSON.parse(String(run("--json", ...words))) as { value: Value }).value;
}

function run(...words: string[]): Buffer {
  return wine(nodeProgram, "C:\\Program Files\\Forkpoint\\forkpoint.cjs", "-C", `C:\\${FOLDER}`, ...words);
}

function git(...words: string[]): string {
  return String(wine(gitProgram, "-C", `C:\\${FOLDER}`, ...words));
}

function commit(path: string): void {
  git("add", path);
  git("commit", "-q", "-m", `Add ${path}`);
}

/** Gives what it printed, and throws if it fails. Output goes to files: what Wine leaves running would hold a pipe open. */
function wine(...words: string[]): Buffer {
  const [output, errors] = [join(base, "output"), join(base, "errors")];
  const descriptors = [output, errors].map((path) => {
    fs.rmSync(path, { force: true });
    return fs.openSync(path, "w");
  });
  const { status, error } = spawnSync("wine", words, {
    cwd: base,
    env,
    stdio: ["ignore", ...descriptors],
    timeout: COMMAND_TIMEOUT_MS,
  });
  for (const descriptor of descriptors) fs.closeSync(descriptor);
  if (status === 0) return fs.readFileSync(output);
  const printed = [output, errors].map((path) => fs.readFileSync(path, "utf8")).join("");
  throw new Error(`wine ${words.join(" ")} failed (${error?.message ?? status}):\n${printed}`);
}

function write(files: Files): void {
  for (const [path, bytes] of Object.entries(files)) writeInto(root, path, bytes);
}

/** Bytes are compared as Latin-1, which keeps them all and makes a difference readable. */
function expectOnDisk(expected: Files): void {
  const asText = (files: Files): Record<string, string> =>
    Object.fromEntries(Object.entries(files).map(([path, bytes]) => [path, bytes.toString("latin1")]));
  assert.deepEqual(asText(onDisk()), asText(expected));
}

/** The folder as this system reads it, so that a fault of Wine's cannot hide itself. */
function onDisk(): Files {
  const paths = fs
    .readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(root, join(entry.parentPath, entry.name)))
    .filter((path) => !path.startsWith(".git/"));
  return Object.fromEntries(paths.map((path) => [path, fs.readFileSync(join(root, path))]));
}

function windowsProgram(variable: string, program: string, specification: string): string {
  const given = process.env[variable];
  if (given) return fs.existsSync(given) ? resolve(given) : stop(`${variable} names no file: ${given}`);
  try {
    return forWindowsFromCondaForge(program, specification);
  } catch {
    return stop(
      `The Windows build of ${specification} could not be installed from conda-forge, which takes micromamba. Set ${variable} to the path of one, and try again.`,
    );
  }
}

function stop(message: string): never {
  console.error(message);
  process.exit(1);
}
