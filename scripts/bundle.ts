import { existsSync } from "node:fs";
import { chmod } from "node:fs/promises";
import { join } from "node:path";
import { build, type Metafile } from "esbuild";

export const projectRoot = join(import.meta.dirname, "..");

const nodeEntries = {
  forkpoint: "server/cli/bin.ts",
  cli: "server/cli/main.ts",
  hook: "server/cli/hook/main.ts",
  host: "server/host/main.ts",
  library: "server/client/library.ts",
  extension: "extension/main.ts",
};

/** Writes everything that runs into `dist/`, and returns what each bundle was made of. */
export async function bundle(): Promise<Metafile[]> {
  const { metafile } = await build({
    absWorkingDir: projectRoot,
    entryPoints: Object.fromEntries(
      Object.entries(nodeEntries).filter(([, path]) => existsSync(join(projectRoot, path))),
    ),
    outdir: "dist",
    outExtension: { ".js": ".cjs" },
    bundle: true,
    platform: "node",
    target: "node20",
    format: "cjs",
    mainFields: ["module", "main"],
    external: ["vscode"],
    define: { "import.meta.dirname": "__dirname" },
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    metafile: true,
    logLevel: "warning",
  });
  if (existsSync(join(projectRoot, "dist/forkpoint.cjs"))) {
    await chmod(join(projectRoot, "dist/forkpoint.cjs"), 0o755);
  }
  return [metafile];
}
