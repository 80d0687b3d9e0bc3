import { rm } from "node:fs/promises";
import { packageExtension } from "../distribution.ts";
import { temporaryFolder } from "../files.ts";
import type { BuiltIns } from "./code-server.ts";
import { install, type Installation } from "./installation.ts";
import { profileAt } from "./profile.ts";

/** Packages the extension and installs it into a real editor with a profile that `remove` deletes. */
export async function installTemporarily(builtIns?: BuiltIns): Promise<{
  installation: Installation;
  remove: () => Promise<void>;
}> {
  const vsix = process.env.FORKPOINT_TEST_VSIX ?? (await packageExtension());
  const root = temporaryFolder("editor");
  const { installation, stop } = await install(profileAt(root), vsix, builtIns);
  const remove = async (): Promise<void> => {
    await stop();
    await rm(root, { recursive: true, force: true, maxRetries: 5 });
  };
  return { installation, remove };
}
