import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import which from "which";

/** Where the tests keep the programs that they install. */
export const toolCache = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "forkpoint");

/** The path of a program from conda-forge, which is installed at its first use. */
export function fromCondaForge(program: string, specification = program): string {
  const prefix = join(toolCache, program);
  const path = join(prefix, "bin", program);
  if (existsSync(path)) return path;
  const conda = ["micromamba", "mamba", "conda"].find((name) => which.sync(name, { nothrow: true }));
  if (!conda)
    throw new Error(
      `Put ${specification} on the PATH, or micromamba, which will install it from conda-forge.`,
    );
  console.log(`Installing ${specification} from conda-forge into ${prefix}`);
  const create = [
    "create",
    "-y",
    "-q",
    "-p",
    prefix,
    "--override-channels",
    "-c",
    "conda-forge",
    specification,
  ];
  if (spawnSync(conda, create, { stdio: "inherit" }).status === 0) return path;
  throw new Error(`${conda} could not install ${specification}. Put it on the PATH, and try again.`);
}
