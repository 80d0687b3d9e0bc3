import { execFileSync } from "node:child_process";
import { cp } from "node:fs/promises";
import { join } from "node:path";
import {
  call,
  type ModelRequest,
  type Reply,
  type ScriptedModel,
  startModel,
} from "../../test/support/model.ts";
import { fallbackScene, scenes } from "./scenes.ts";

/** Threads are pinned to their endpoint, so the demo takes the same port each time that it is free. */
const PORT = 47613;

/** The copy is a git repository of its own, with one commit. */
export async function copySampleProject(to: string): Promise<void> {
  await cp(join(import.meta.dirname, "project"), to, { recursive: true });
  const settings = ["user.name=Forkpoint sample", "user.email=sample@example.com", "commit.gpgSign=false"];
  for (const words of [
    ["init", "-q", "-b", "trunk"],
    ["add", "."],
    ["commit", "-q", "--no-verify", "-m", "Shorten links"],
  ]) {
    execFileSync("git", [...settings.flatMap((each) => ["-c", each]), ...words], { cwd: to });
  }
}

/** An endpoint on loopback that plays a script for the sample project. Its name and every answer say so. */
export async function startDemoEndpoint(): Promise<ScriptedModel> {
  const options = { key: "", models: ["scripted-demo"] };
  const model = await startModel({ ...options, port: PORT }).catch(() => startModel(options));
  model.otherwise(play);
  return model;
}

function play({ prompt, messages }: ModelRequest): Reply {
  const { path, content, command, answer } =
    scenes.find(({ words }) => words.test(prompt)) ?? fallbackScene(prompt);
  const steps = [
    call("read_file", { path: command ? "src/limiter.js" : path }),
    call("write_file", { path, content }),
    ...(command ? [call("run_command", { command })] : []),
  ];
  const turn = messages.slice(messages.findLastIndex(({ role }) => role === "user"));
  const next = steps[turn.filter(({ role }) => role === "assistant").length];
  // A script uses no tokens, so it reports none.
  return next
    ? { calls: [next], usage: null }
    : { text: `${answer}\n\n*Scripted demo: no model wrote this.*`, usage: null };
}
