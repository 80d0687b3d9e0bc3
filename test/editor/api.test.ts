import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runTests } from "@vscode/test-electron";
import { build } from "esbuild";
import { expect, inject, test } from "vitest";
import { projectRoot } from "../../scripts/bundle.ts";
import { isolatedEnvironment } from "../../scripts/editor/installation.ts";
import { profileArguments } from "../../scripts/editor/profile.ts";
import { resetProfile, TestFolder } from "./support/editor.ts";

const installation = inject("installation");

/** The cases import `vscode`, which only an extension host has, so their names are read from the source. */
const cases = ["extension.ts", "language-models.ts"].flatMap((file) => {
  const source = readFileSync(join(import.meta.dirname, "api", file), "utf8");
  return Array.from(source.matchAll(/^ {2}async "(.+)"\(\)/gm), ([, name]) => name);
});

test.for(cases)("in the extension host, %s", async (name) => {
  const folder = new TestFolder({ "a.txt": "one\n" });
  const suite = new TestFolder({}, "suite").root;
  copyFileSync(join(import.meta.dirname, "api/package.json"), join(suite, "package.json"));
  await build({
    entryPoints: [join(import.meta.dirname, "api/suite.ts")],
    outfile: join(suite, "suite.cjs"),
    bundle: true,
    platform: "node",
    external: ["vscode"],
  });
  writeFileSync(join(suite, "case.txt"), name);
  await resetProfile({});

  await runTests({
    vscodeExecutablePath: executable(suite),
    extensionDevelopmentPath: suite,
    extensionTestsPath: join(suite, "suite.cjs"),
    extensionTestsEnv: isolatedEnvironment(installation.profile),
    launchArgs: [folder.root, ...profileArguments(installation.profile)],
  });

  expect(JSON.parse(readFileSync(join(suite, "outcome.json"), "utf8"))).toEqual({ cases });
});

function executable(directory: string) {
  if (installation.kind === "desktop") return installation.executable;
  const launcher = join(import.meta.dirname, "support/served-launcher.ts");
  const command = `"${process.execPath}" --import tsx "${launcher}" --server=${installation.url}`;
  const path = join(directory, "launch");
  writeFileSync(path, `#!/bin/sh\ncd "${projectRoot}" && exec ${command} "$@"\n`, { mode: 0o755 });
  return path;
}
