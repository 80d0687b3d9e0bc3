import { inject } from "vitest";
import { isolatedEnvironment } from "../../../scripts/editor/installation.ts";
import { runCli } from "../../support/project.ts";
import type { TestFolder } from "./editor.ts";

/** Other clients of a window's host. */

const envOf = (folder: TestFolder) => ({
  ...process.env,
  ...isolatedEnvironment(inject("installation").profile),
  ...folder.env,
});

/** For many operations in a row, which the command line would start a process each for. */
export async function withLibrary(folder: TestFolder, work: (workspace) => Promise<void>) {
  const { openWorkspace } = await import("../../../dist/library.cjs");
  const workspace = await openWorkspace(folder.root, { env: envOf(folder) });
  await work(workspace).finally(() => workspace.close());
}

export function sendHook(folder: TestFolder, agent: string, event: object) {
  return runCli(["hook", agent], { cwd: folder.root, env: envOf(folder), input: JSON.stringify(event) });
}
