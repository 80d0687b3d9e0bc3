import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { accessFrom } from "../server/client/access.ts";
import { projectRoot } from "./bundle.ts";
import { copySampleProject, startDemoEndpoint } from "./demo/demo.ts";
import { packageExtension } from "./distribution.ts";
import { startCodeServer } from "./editor/code-server.ts";
import { addressOf, installOnDesktop, runDesktopCommand } from "./editor/installation.ts";
import { findProgram, profileAt, writeSettings } from "./editor/profile.ts";

/** `npm start`: opens the packaged extension on a copy of the sample project. All that it keeps is in `.try/`. */

const profile = profileAt(join(projectRoot, ".try"));
const folder = join(profile.root, "shortlinks");

const vsix = await packageExtension();
if (!existsSync(folder)) await copySampleProject(folder);
if (!existsSync(profile.userData)) await writeSettings(profile, { "workbench.startupEditor": "readme" });

const demo = accessFrom(process.env).endpoints?.length ? undefined : await startDemoEndpoint();
const env = { FORKPOINT_HOME: profile.home, ...demo?.env };
const interrupted = Promise.race(["SIGINT", "SIGTERM", "SIGHUP"].map((signal) => once(process, signal)));

const desktop = findProgram("code");
if (desktop) {
  await installOnDesktop(desktop, profile, vsix);
  announce(`Forkpoint is opening in VS Code, on ${folder}`);
  await Promise.race([
    interrupted,
    runDesktopCommand(desktop, profile, ["--wait", "--new-window", folder], env),
  ]);
} else {
  const server = await startCodeServer({ profile, vsix, auth: "password", env, builtIns: "all" });
  announce(`Open ${addressOf(server.url, folder)}\nPassword: ${server.password}`);
  await Promise.race([interrupted, server.exited]);
  await server.stop();
}
await demo?.close();

function announce(where: string): void {
  const model = demo
    ? "No model is configured, so a scripted demo answers in the chat. The project's README.md lists its prompts."
    : "The chat uses the model that your environment names.";
  console.log(`\n${where}\n${model}\nPress Ctrl+C to stop. Delete .try/ to start afresh.`);
}
