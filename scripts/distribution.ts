import { execFileSync } from "node:child_process";
import { readFile, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { bundle, bundleEditor, projectRoot } from "./bundle.ts";
import { thirdPartyNotices } from "./notices.ts";

const MAX_VSIX_BYTES = 8_000_000;

/** Fills `dist/` afresh with everything that runs, the licences of what is bundled, and the library's types. */
export async function buildDistribution(): Promise<void> {
  await rm(join(projectRoot, "dist"), { recursive: true, force: true });
  const sources = await Promise.all([bundle(), bundleEditor()]);
  await writeFile(join(projectRoot, "dist/ThirdPartyNotices.txt"), await thirdPartyNotices(sources.flat()));
  const tsc = join(projectRoot, "node_modules/typescript/bin/tsc");
  execFileSync(process.execPath, [tsc, "-p", "scripts/tsconfig.types.json"], {
    cwd: projectRoot,
    stdio: "inherit",
  });
}

/** Builds and packages the extension, and returns the path of the VSIX. */
export async function packageExtension(): Promise<string> {
  await buildDistribution();
  const { createVSIX } = await import("@vscode/vsce");
  const manifest = await readFile(join(projectRoot, "package.json"), "utf8");
  const { name, version } = JSON.parse(manifest) as Record<string, string>;
  const packagePath = join(projectRoot, `${name}-${version}.vsix`);
  await createVSIX({
    cwd: projectRoot,
    packagePath,
    dependencies: false,
    allowMissingRepository: true,
    // The extension's page can load nothing from the package, so its text has no pictures and no links.
    readmePath: "media/readme.md",
  });
  const { size } = await stat(packagePath);
  if (size > MAX_VSIX_BYTES) throw new Error(`The VSIX has ${size} bytes; its limit is ${MAX_VSIX_BYTES}.`);
  return packagePath;
}
