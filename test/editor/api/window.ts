import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import type { Api } from "../../../extension/api.ts";
import type { Result } from "../../../server/protocol/errors.ts";

export type Cases = Record<string, () => Promise<void>>;

export const forkpoint = vscode.extensions.getExtension<Api>("forkpoint.forkpoint") as vscode.Extension<Api>;
export const root = vscode.workspace.workspaceFolders?.[0]?.uri as vscode.Uri;

export const read = (path: string) => readFileSync(join(root.fsPath, path), "utf8");
export const write = (path: string, text: string | Buffer) => writeFileSync(join(root.fsPath, path), text);
export const command = (name: string, ...rest: unknown[]) =>
  vscode.commands.executeCommand(`forkpoint.${name}`, ...rest);

export async function workspace() {
  return (await forkpoint.activate()).openWorkspace();
}

export async function ok<Value>(pending: Promise<Result<Value>>) {
  const result = await pending;
  assert.ok(result.ok, JSON.stringify(result));
  return result.value;
}

/** Waits until the assertions in `check` hold. */
export async function eventually(check: () => unknown) {
  for (const deadline = Date.now() + 45_000; ; await sleep(50)) {
    try {
      await check();
      return;
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
