import { spawnSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import which from "which";

/** Where the tests keep the programs that they install. */
export const toolCache = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "forkpoint");

/** The path of a program from conda-forge, which is installed at its first use. */
export function fromCondaForge(program: string, specification = program): string {
  const prefix = join(toolCache, program);
  const path = join(prefix, "bin", program);
  if (!existsSync(path)) install(prefix, specification);
  return path;
}

/** The path of a Windows program, given by its place in its package, which is installed at its first use. */
export function forWindowsFromCondaForge(program: string, specification: string): string {
  const prefix = join(toolCache, "win-64", specification.replace("=", "-"));
  const path = join(prefix, program);
  if (existsSync(path)) return path;
  // A failed attempt leaves a folder that micromamba will not install into.
  rmSync(prefix, { recursive: true, force: true });
  install(prefix, specification, "--platform", "win-64");
  return path;
}

function install(prefix: string, specification: string, ...options: string[]): void {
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
    ...options,
    specification,
  ];
  if (spawnSync(conda, create, { stdio: "inherit" }).status === 0) return;
  throw new Error(`${conda} could not install ${specification}. Put it on the PATH, and try again.`);
}
