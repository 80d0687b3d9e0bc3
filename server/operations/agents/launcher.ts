/**
 * Agents' settings name a script that never moves. It runs a copy of Forkpoint, since an update of the
 * extension removes the folder that this one came in.
 */
import { existsSync } from "node:fs";
import { copyFile, mkdir, readdir, readFile, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { isNewer, version } from "../../protocol/version.ts";
import { PRIVATE_DIRECTORY, temporaryPath } from "../../store/durable.ts";

export const onWindows = process.platform === "win32";

const verbs = ["hook", "mcp"] as const;

type Verb = (typeof verbs)[number];

export function launcherPath(home: string, verb: Verb): string {
  return join(home, "hooks", `forkpoint-${verb}${onWindows ? ".cmd" : ""}`);
}

export async function installLauncher(home: string): Promise<void> {
  const runtime = runtimePath(home);
  if (import.meta.dirname !== runtime) await copyRuntime(import.meta.dirname, runtime);
  const entry = join(runtime, "forkpoint.cjs");
  for (const verb of verbs) {
    const script = (onWindows ? batchScript : shellScript)(home, entry, verb);
    await replace(launcherPath(home, verb), (path) => writeFile(path, script, { mode: 0o700 }));
  }
  await replace(originPath(home), (path) =>
    writeFile(path, JSON.stringify({ version, node: process.execPath })),
  );
}

/** Brings a launcher that exists up to this version, and to this Node if its own is gone. */
export async function refreshLauncher(home: string): Promise<void> {
  if (!existsSync(launcherPath(home, "hook"))) return;
  const origin = await readFile(originPath(home), "utf8")
    .then((text) => JSON.parse(text) as { version: string; node: string })
    .catch(() => undefined);
  if (!origin || isNewer(version, origin.version) || !existsSync(origin.node)) await installLauncher(home);
}

export function shellQuoted(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

function runtimePath(home: string): string {
  return join(home, "hooks", "runtime");
}

function originPath(home: string): string {
  return join(home, "hooks", "origin.json");
}

/** What only the editor or a compiler loads. */
const UNNEEDED = /^(types|webview|(extension|connection|page-schemas|library)\.cjs)$/;

async function copyRuntime(from: string, to: string): Promise<void> {
  for (const entry of await readdir(from, { withFileTypes: true })) {
    const [source, copy] = [join(from, entry.name), join(to, entry.name)];
    if (UNNEEDED.test(entry.name)) continue;
    await (entry.isDirectory() ? copyRuntime(source, copy) : replace(copy, (path) => copyFile(source, path)));
  }
}

/** A hook may start at any moment, and must never find half a file. */
async function replace(path: string, write: (temporary: string) => Promise<void>): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: PRIVATE_DIRECTORY });
  const temporary = temporaryPath(dirname(path));
  await write(temporary);
  await rename(temporary, path);
}

function shellScript(home: string, entry: string, verb: Verb): string {
  return [
    "#!/bin/sh",
    "# Written by Forkpoint, which keeps it up to date.",
    `export FORKPOINT_HOME=${shellQuoted(home)} ELECTRON_RUN_AS_NODE=1`,
    `node=${shellQuoted(process.execPath)}`,
    '[ -x "$node" ] || node=$(command -v node) || exit 0',
    `exec "$node" ${shellQuoted(entry)} ${verb} "$@"`,
    "",
  ].join("\n");
}

export function batchScript(home: string, entry: string, verb: Verb): string {
  const literal = (text: string): string => text.replaceAll("%", "%%");
  return [
    "@echo off",
    "rem Written by Forkpoint, which keeps it up to date.",
    // Without an input of its own, chcp swallows the event.
    "chcp 65001 <nul >nul",
    "setlocal",
    `set "FORKPOINT_HOME=${literal(home)}"`,
    "set ELECTRON_RUN_AS_NODE=1",
    `set "node=${literal(process.execPath)}"`,
    'if not exist "%node%" set node=node',
    `"%node%" "${literal(entry)}" ${verb} %*`,
    "exit /b 0",
    "",
  ].join("\r\n");
}
