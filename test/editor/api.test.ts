import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runTests } from "@vscode/test-electron";
import { build } from "esbuild";
import { expect, inject, onTestFinished, test } from "vitest";
import { projectRoot } from "../../scripts/bundle.ts";
import { isolatedEnvironment } from "../../scripts/editor/installation.ts";
import { profileArguments, writeSettings } from "../../scripts/editor/profile.ts";
import { TestFolder } from "./support/editor.ts";

const installation = inject("installation");

test("the API suite passes in the extension host", async () => {
  const folder = new TestFolder({ "a.txt": "one\n" });
  onTestFinished(() => folder.close());
  const suite = new TestFolder({}, "suite").root;
  copyFileSync(join(import.meta.dirname, "api/package.json"), join(suite, "package.json"));
  await build({
    entryPoints: [join(import.meta.dirname, "api/suite.ts")],
    outfile: join(suite, "suite.cjs"),
    bundle: true,
    platform: "node",
    external: ["vscode"],
  });
  await writeSettings(installation.profile, { "files.autoSave": "off" });

  await runTests({
    vscodeExecutablePath: executable(suite),
    extensionDevelopmentPath: suite,
    extensionTestsPath: join(suite, "suite.cjs"),
    extensionTestsEnv: isolatedEnvironment(installation.profile),
    launchArgs: [folder.root, ...profileArguments(installation.profile)],
  });

  const outcomes: { name: string; error?: string }[] = JSON.parse(
    readFileSync(join(suite, "outcomes.json"), "utf8"),
  );
  expect(outcomes.length).toBeGreaterThan(0);
  expect(outcomes.filter(({ error }) => error)).toEqual([]);
});

function executable(directory: string) {
  if (installation.kind === "desktop") return installation.executable;
  const launcher = join(import.meta.dirname, "support/served-launcher.ts");
  const command = `"${process.execPath}" --import tsx "${launcher}" --server=${installation.url}`;
  const path = join(directory, "launch");
  writeFileSync(path, `#!/bin/sh\ncd "${projectRoot}" && exec ${command} "$@"\n`, { mode: 0o755 });
  return path;
}
