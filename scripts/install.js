// Plain JavaScript without imports from the project: it runs before anything is installed.
import { execSync } from "node:child_process";
import { statSync } from "node:fs";

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (modified("node_modules/.package-lock.json") < modified("package-lock.json")) {
  // Whatever called this builds for itself, and no dependency needs its install script.
  execSync("npm ci --ignore-scripts --no-audit --no-fund", { stdio: "inherit" });
}
