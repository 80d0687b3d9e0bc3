import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { buildPrograms, packageExtension } from "../../../scripts/distribution.ts";
import { install, type Installation } from "../../../scripts/editor/installation.ts";
import { profileAt } from "../../../scripts/editor/profile.ts";

declare module "vitest" {
  interface ProvidedContext {
    installation: Installation;
  }
}

/** Packages the extension and installs it into one real editor, in which each test file opens a window. */
export async function setup({ provide }: TestProject) {
  await buildPrograms();
  const vsix = await packageExtension();
  const root = await realpath(await mkdtemp(join(tmpdir(), "forkpoint-editor-")));
  const { installation, stop } = await install(profileAt(root), vsix);
  provide("installation", installation);
  return async () => {
    await stop();
    await rm(root, { recursive: true, force: true, maxRetries: 5 });
  };
}
