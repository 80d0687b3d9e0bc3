/** What has to hold with each real agent. A check throws, or says what it measured. */

import { deepStrictEqual, ok, rejects } from "node:assert";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { AgentProcess } from "../../server/acp/agent-process.ts";
import { Session } from "../../server/acp/session.ts";
import { isAgentName } from "../../server/protocol/agents.ts";
import { findAgent } from "../../server/protocol/find-agent.ts";
import { HOSTED_VARIABLE } from "../../server/protocol/hosted-agents.ts";
import type { TurnResult } from "../../server/protocol/operations/turns.ts";
import type { Params } from "../../server/protocol/table.ts";
import { duration, median } from "../bench/measure.ts";
import { writeInto } from "../files.ts";
import type { Call } from "./endpoint.ts";
import { ANSWER } from "./endpoint.ts";
import type { Trial } from "./trial.ts";

export const checks = { fork, retry, hooks, terminal, scratch } satisfies Record<
  string,
  (trial: Trial, rounds: number) => Promise<string>
>;

const NOTE = "This file is read by the build.";
/** Only a tool's result can bring this before the model. */
const SECRET_OF_ONE = "the-first-tool-result";

/** Two hosted turns with hooks connected, a restart, and forks at the first turn. */
async function fork(trial: Trial, rounds: number): Promise<string> {
  const { call, endpoint, name, agent, folder } = trial;
  writeInto(folder, "start.txt", `${SECRET_OF_ONE}\n`);
  if (isAgentName(name)) await call("connectAgent", { agent: name, yes: true });
  const first = await prompt(trial, "Turn one", agent.read("start.txt"), { agent: name });
  const second = await prompt(trial, "Turn two", agent.write("two.txt"));
  deepStrictEqual(second.changes, [{ path: "two.txt", status: "added" }]);
  deepStrictEqual((await call("threads", {})).length, 1, "Its hooks recorded the turns again.");
  ok(second.request.includes("searchHistory"), "It was not given the MCP tools.");

  const [forks, starts] = [[], []] as [number[], number[]];
  let shared = 0;
  for (let round = 0; round < rounds; round++) {
    await trial.stopHost();
    await call("status", {});
    const clicked = performance.now();
    await call("fork", { from: first.capture });
    const forked = await prompt(trial, "On the fork", agent.read("start.txt"));
    forks.push(forked.sentAt - clicked);
    await expectSession(trial, forked);
    expectHolds(forked.request, ["Turn one", SECRET_OF_ONE, "On the fork"], ["Turn two", "two.txt"]);
    shared = sharedPart(second.request, forked.request);
    await trial.stopHost();
    starts.push(await timeStartUp(trial));
  }

  await call("goto", { target: "main" });
  const third = await prompt(trial, "Turn three", agent.read("start.txt"));
  expectHolds(third.request, ["Turn one", "Turn two", "Turn three"], ["On the fork", "earlier_conversation"]);
  const clicked = performance.now();
  endpoint.plan(agent.read("start.txt"));
  const sent = endpoint.requests.length;
  const edited = await call("edit", { prompt: "Three again", approve: true });
  const warm = (endpoint.times[sent] ?? 0) - clicked;
  await expectSession(trial, edited);
  expectHolds(endpoint.requests[sent], ["Turn two", "Three again"], ["Turn three"]);
  await call("fork", {});
  const atTip = await prompt(trial, "At the tip", agent.read("start.txt"));
  await expectSession(trial, atTip);
  expectHolds(atTip.request, ["Turn one", "Turn two", "Three again"], ["Turn three"]);

  const [took, start] = [median(forks), median(starts)];
  return (
    `shares ${(shared * 100).toFixed(2)}% of the parent's request; fork to request ${duration(took)}, ` +
    `start-up ${duration(start)}, ratio ${(took / start).toFixed(2)}; with the agent running ${duration(warm)}`
  );
}

/** A provider's error fails the turn, Retry goes on, and a terminal can then have the session. */
async function retry(trial: Trial): Promise<string> {
  const { name, agent, endpoint, call, run } = trial;
  await prompt(trial, "Turn one", agent.read("start.txt"), { agent: name });
  endpoint.refuse(true);
  await rejects(call("run", { prompt: "Turn two" }), { code: "agent_failed" });
  endpoint.refuse(false);
  await call("retry", {});
  expectHolds(endpoint.requests.at(-1), ["Turn one", "Turn two"], ["earlier_conversation"]);
  await run(name, ...agent.unattended((await call("resume", {})).command.slice(1)), "In the terminal");
  expectHolds(endpoint.requests.at(-1), ["Turn two", "In the terminal"], []);
  return "passed";
}

/** A turn in the terminal is recorded, and its session is told of a goto and handed a note. */
async function hooks({ name, agent, folder, endpoint, call, run }: Trial): Promise<string> {
  if (!isAgentName(name)) return "it has none";
  await call("capture", {});
  const { mcpCommand: [program = "", ...args] = [] } = await call("connectAgent", { agent: name, yes: true });
  await run(program, ...args);
  writeInto(folder, "by-hand.txt", "mine\n");
  endpoint.plan(agent.write("one.txt"));
  await run(name, ...agent.first, "Write one");
  const [turn, ...more] = (await call("conversation", {})).turns;
  const said = turn?.items.map((item) => (item.kind === "answer" ? item.text : item.kind));
  deepStrictEqual(
    [turn?.prompt, said, turn?.outcome, more],
    ["Write one", ["tool", "capture", ANSWER], { status: "completed" }, []],
  );
  deepStrictEqual((await call("show", {})).files, [{ path: "one.txt", status: "added" }]);

  await call("goto", { target: turn?.before ?? "" });
  deepStrictEqual(readdirSync(folder), ["by-hand.txt", "start.txt"]);
  await call("addNote", { path: "start.txt", text: NOTE });
  endpoint.plan(agent.read("start.txt"));
  await run(name, ...agent.next, "Read it");
  expectHolds(endpoint.requests.at(-1), ["not rewound", NOTE, "searchHistory"], []);
  deepStrictEqual((await call("conversation", {})).turns.length, 2);
  deepStrictEqual((await call("status", {})).warnings, []);
  return `passed, with ${(await run(name, "--version")).split("\n")[0]}`;
}

/** Turns from a terminal are forked into a terminal, and go on in the chat. */
async function terminal(trial: Trial): Promise<string> {
  const { name, agent, folder, endpoint, call, run } = trial;
  writeInto(folder, "start.txt", `${SECRET_OF_ONE}\n`);
  await call("capture", {});
  const hasHooks = isAgentName(name);
  if (hasHooks) await call("connectAgent", { agent: name, yes: true });
  for (const [text, args, planned] of [
    ["Turn one", agent.first, agent.read("start.txt")],
    ["Turn two", agent.next, agent.write("two.txt")],
  ] as const) {
    if (hasHooks) endpoint.plan(planned);
    await (hasHooks ? run(name, ...args, text) : prompt(trial, text, planned, { agent: name }));
  }
  await call("fork", { from: (await call("conversation", {})).turns[0]?.capture, name: "again" });
  const { command, memory, notice } = await call("resume", {});
  deepStrictEqual(memory, "session", notice);
  endpoint.plan(agent.write("three.txt"));
  await run(name, ...agent.unattended(command.slice(1)), "In the terminal");
  expectHolds(endpoint.requests.at(-1), ["Turn one", SECRET_OF_ONE, "In the terminal"], ["Turn two"]);
  const { name: thread, turns } = await call("conversation", {});
  deepStrictEqual(
    [thread, turns.map((turn) => turn.prompt)],
    ["again", ["Turn one", ...(hasHooks ? ["In the terminal"] : [])]],
  );
  const inChat = await prompt(trial, "In the chat", agent.read("three.txt"), { agent: name });
  expectHolds(inChat.request, [SECRET_OF_ONE, "In the terminal"], ["Turn two", "earlier_conversation"]);
  return "passed";
}

/** A confined fork has its memory, cannot touch the folder, and can go on in the folder afterwards. */
async function scratch(trial: Trial): Promise<string> {
  const { name, agent, folder, call } = trial;
  writeInto(folder, "start.txt", `${SECRET_OF_ONE}\n`);
  await prompt(trial, "Turn one", agent.read("start.txt"), { agent: name });
  await call("fork", { name: "aside", sandbox: "scratch" });
  const aside = await prompt(trial, "In the sandbox", agent.write("aside.txt"), { thread: "aside" });
  await expectSession(trial, aside);
  expectHolds(aside.request, [SECRET_OF_ONE, "searchHistory"], []);
  deepStrictEqual(
    [aside.changes, existsSync(join(folder, "aside.txt"))],
    [[{ path: "aside.txt", status: "added" }], false],
  );
  await call("goto", { target: "aside" });
  const home = await prompt(trial, "In the folder", agent.read("aside.txt"));
  expectHolds(home.request, [SECRET_OF_ONE, "In the sandbox"], ["earlier_conversation"]);
  return "passed";
}

/** Runs a hosted turn in which the model makes one call. Gives the turn's first request with its result. */
async function prompt(
  { endpoint, call }: Trial,
  text: string,
  planned: Call,
  params: Partial<Params<"run">> = {},
): Promise<TurnResult & { request: string; sentAt: number }> {
  endpoint.plan(planned);
  const sent = endpoint.requests.length;
  const result = await call("run", { ...params, prompt: text, approve: true });
  ok(result.text.includes(ANSWER), `It answered: ${result.text}`);
  return { ...result, request: endpoint.requests[sent] ?? "", sentAt: endpoint.times[sent] ?? 0 };
}

async function expectSession({ call }: Trial, { memory, thread }: TurnResult): Promise<void> {
  const notices = (await call("conversation", { target: thread })).turns
    .at(-1)
    ?.items.filter(({ kind }) => kind === "notice");
  deepStrictEqual(memory, "session", JSON.stringify(notices));
}

function expectHolds(request: string | undefined, present: string[], absent: string[]): void {
  for (const text of present) ok(request?.includes(text), `The request lacks "${text}".`);
  for (const text of absent) ok(!request?.includes(text), `The request holds "${text}".`);
}

/** How much of the parent's request a prompt cache could serve: tools, instructions and messages, in that order, without ids. */
function sharedPart(parent: string, fork: string): number {
  const [one = "", other = ""] = [parent, fork].map((request) => {
    const { tools, system, instructions, systemInstruction, messages, input, contents } = JSON.parse(
      request,
    ) as Record<string, unknown>;
    const parts = [tools, system ?? instructions ?? systemInstruction, messages ?? input ?? contents];
    return JSON.stringify(parts, (key, value: unknown) =>
      ["cache_control", "id"].includes(key) ? undefined : value,
    );
  });
  let length = 0;
  while (length < one.length && one[length] === other[length]) length++;
  return length / one.length;
}

/** From starting the agent, without a host or an MCP server, until the request of a new session's first prompt. */
async function timeStartUp({ name, agent, folder, env, endpoint }: Trial): Promise<number> {
  const { signal } = new AbortController();
  const program = findAgent(name, { env: { ...env, [HOSTED_VARIABLE]: folder }, home: folder });
  endpoint.plan(agent.read("start.txt"));
  const [sent, began] = [endpoint.requests.length, performance.now()];
  const started = await AgentProcess.start(
    program,
    { directory: folder, seenAt: folder, env: program.env },
    signal,
  );
  try {
    const { id: sessionId } = await Session.create(started, { cwd: folder, mcpServers: [] }, signal);
    await started.request("session/prompt", { sessionId, prompt: [{ type: "text", text: "Hello" }] }, signal);
    return (endpoint.times[sent] ?? 0) - began;
  } finally {
    await started.end();
  }
}
