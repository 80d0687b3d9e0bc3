import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  ifPresent,
  PRIVATE_DIRECTORY,
  renameInStore,
  replaceDurably,
  syncDirectoryNow,
  temporaryPath,
} from "./durable.ts";
import { runGit } from "./git.ts";
import { KEEP_REF } from "./objects/keep.ts";

const HEAD = `ref: ${KEEP_REF}\n`;

/** Makes the bare repository if it is not there, and puts back the parts without which git would not know it. */
export async function ensureRepository(repository: string): Promise<void> {
  if (!existsSync(repository)) await create(repository);
  for (const folder of ["objects/pack", "refs/heads"]) {
    mkdirSync(join(repository, folder), { recursive: true, mode: PRIVATE_DIRECTORY });
  }
  const head = join(repository, "HEAD");
  if (ifPresent(() => readFileSync(head, "utf8")) !== HEAD) replaceDurably(head, HEAD);
}

async function create(repository: string): Promise<void> {
  const temporary = temporaryPath(dirname(repository));
  mkdirSync(temporary, { mode: PRIVATE_DIRECTORY });
  try {
    await runGit(temporary, ["init", "--bare"]);
    renameInStore(temporary, repository);
  } finally {
    rmSync(temporary, { recursive: true, force: true });
  }
  syncDirectoryNow(dirname(repository));
}
