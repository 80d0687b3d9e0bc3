import type { TestProject } from "vitest/node";
import type { Installation } from "../../../scripts/editor/installation.ts";
import { installTemporarily } from "../../../scripts/editor/temporary.ts";

declare module "vitest" {
  interface ProvidedContext {
    installation: Installation;
  }
}

/** One real editor serves the whole run, and each test opens a window in it. */
export async function setup({ provide }: TestProject) {
  const { installation, remove } = await installTemporarily("none");
  provide("installation", installation);
  return remove;
}
