import { deepStrictEqual, ok } from "node:assert";
import { execFile } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { type AgentName, agentTitles, isAgentName } from "../../server/protocol/agents.ts";
import { messageOf, type Result, unwrap } from "../../server/protocol/errors.ts";
import type { OperationName, Value } from "../../server/protocol/table.ts";
import { commandLine } from "../built.ts";
import { bundle } from "../bundle.ts";
import { temporaryFolder, writeInto } from "../files.ts";
import { realAgents } from "./agents.ts";
import { ANSWER, startEndpoint } from "./endpoint.ts";

/**
 * Connects real agent CLIs, runs each against a scripted model, and checks what Forkpoint made of it.
 * Usage: bwrap --dev-bind / / --unshare-net npx tsx scripts/real-agents/check.ts BIN_FOLDER AGENT...
 */

const NOTE = "This file is read by the build.";

const [binFolder, ...names] = process.argv.slice(2);
if (!binFolder || names.length === 0 || !names.every(isAgentName)) {
  throw new Error("Name the folder that holds the agents' commands, and then the agents.");
}
if (Object.values(networkInterfaces()).some((addresses) => addresses?.some(({ internal }) => !internal))) {
  throw new Error("Run this in a network namespace that has only loopback.");
}
await bundle();
for (const name of names) {
  const verdict = await check(name, resolve(binFolder, name)).catch((error: unknown) => {
    process.exitCode = 1;
    return `failed: ${messageOf(error)}`;
  });
  console.log(`${agentTitles[name]}: ${verdict}`);
}

async function check(name: AgentName, command: string): Promise<string> {
  const base = temporaryFolder("agent");
  const [folder, home] = [join(base, "project"), join(base, "user")];
  const endpoint = await startEndpoint();
  const agent = realAgents(endpoint.url, folder)[name];
  const env = { PATH: process.env.PATH, HOME: home, ...agent?.env };
  const run = async (program: string, ...args: string[]): Promise<string> => {
    const running = promisify(execFile)(program, args, { cwd: folder, env, timeout: 120_000 });
    running.child.stdin?.end();
    return (await running).stdout;
  };
  const forkpoint = async <Name extends OperationName>(...args: string[]): Promise<Value<Name>> => {
    const printed = await run(process.execPath, commandLine, ...args, "--json");
    return unwrap(JSON.parse(printed) as Result<Value<Name>>);
  };
  try {
    writeInto(folder, "start.txt", "start\n");
    ok(agent, "It has no command line that can be pointed at another endpoint.");
    for (const [path, text] of Object.entries(agent.files ?? {})) writeInto(home, path, text);
    await forkpoint("capture");
    await forkpoint("connect", name, "--yes");

    writeInto(folder, "by-hand.txt", "mine\n");
    endpoint.plan(agent.write("one.txt"));
    await run(command, ...agent.first, "Write one");
    const [turn, ...more] = (await forkpoint<"conversation">("chat")).turns;
    const said = turn?.items.map((item) => (item.kind === "answer" ? item.text : item.kind));
    deepStrictEqual(
      [turn?.prompt, said, turn?.outcome, more],
      ["Write one", ["tool", "capture", ANSWER], { status: "completed" }, []],
    );
    deepStrictEqual((await forkpoint<"show">("show")).files, [{ path: "one.txt", status: "added" }]);

    await forkpoint("goto", turn?.before ?? "");
    deepStrictEqual(readdirSync(folder), ["by-hand.txt", "start.txt"]);
    await forkpoint("note", "add", "start.txt", NOTE);
    endpoint.plan(agent.read("start.txt"));
    await run(command, ...agent.next, "Read it");
    const heard = endpoint.requests.at(-1) ?? "";
    ok(heard.includes("not rewound"), "Its model was not told that the files went back.");
    ok(heard.includes(NOTE), "Its model was not handed the note.");
    deepStrictEqual((await forkpoint<"conversation">("chat")).turns.length, 2);
    deepStrictEqual((await forkpoint<"status">("status")).warnings, []);
    return `passed, with ${(await run(command, "--version")).split("\n")[0]}`;
  } finally {
    endpoint.close();
    await forkpoint("host", "stop");
    rmSync(base, { recursive: true, force: true, maxRetries: 5 });
  }
}
