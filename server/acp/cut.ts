/** Makes a copy of an agent's session that ends after one of its turns. The session itself is only read. */

import { randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import type * as acp from "@agentclientprotocol/sdk/unstable";
import { z } from "zod";
import type { AgentProgram } from "../protocol/find-agent.ts";
import { frame, readFrames } from "../protocol/framing.ts";
import { knownAgent } from "../protocol/hosted-agents.ts";
import { isRecord, parseObject } from "../protocol/json.ts";
import { agentFolder } from "./agent-files.ts";
import { AgentProcess, REQUEST_SECONDS, spawnGuarded } from "./agent-process.ts";
import type { SessionPlace } from "./session.ts";
import { Session } from "./session.ts";

export interface Cut {
  session: string;
  /** The prompts of the session's turns, as they were sent. */
  prompts: string[];
  /** How many of them the copy keeps. */
  turns: number;
}

/** A message of the user's side in a session, with the agent's own name for the place before it. */
export interface UserMessage<Place> {
  text: string;
  before: Place;
}

/** Agents put their own reports into the user's side of a conversation. Those belong to the turn before. */
const NOT_A_PROMPT =
  /^(<(task-notification|local-command|system-reminder|turn_aborted)|\[Request interrupted)/;

/**
 * The first message that the copy must not hold, or undefined if it holds all. Turns are found by their prompts,
 * which also works for a session in a terminal. A session can lack some and hold others, so the search runs from
 * both ends, and fails unless the two agree. To keep two of the prompts `fix it`, `go on`, `go on`:
 *
 *     (summary)  go on  go on       the second "go on" is the first to drop
 *     (summary)  go on              fails: that could be either turn
 */
export function firstToDrop<Place>(
  messages: UserMessage<Place>[],
  { prompts, turns }: Cut,
): UserMessage<Place> | undefined {
  const forwards = align(messages, prompts);
  const backwards = align(messages.toReversed(), prompts.toReversed())
    .map((at) => (at < 0 ? at : messages.length - 1 - at))
    .toReversed();
  const lastKept = prompts.slice(0, turns).findLastIndex(Boolean);
  const [last = -1, next = -1] = [forwards[lastKept], forwards[turns]];
  const isCertain = last === backwards[lastKept] && (last >= 0 || (next > 0 && next === backwards[turns]));
  // A turn without a prompt went on from the one before, and no message lies between them.
  if (!isCertain || prompts[turns] === "") throw new Error("the turn was not found in it for certain");
  const dropped = messages.find(
    ({ text }, at) => at === next || (last >= 0 && at > last && !NOT_A_PROMPT.test(text.trim())),
  );
  // A list that ends too early must not pass for a session without later turns.
  if (!dropped && turns < prompts.length) throw new Error("the next turn was not found in it");
  return dropped;
}

/** For each prompt, the first message with it after that of the prompt before, or -1. */
function align(messages: UserMessage<unknown>[], prompts: string[]): number[] {
  const texts = messages.map(({ text }) => withoutSpaces(text));
  let from = 0;
  return prompts.map(withoutSpaces).map((prompt) => {
    const found = texts.findIndex((text, at) => at >= from && isPrompt(text, prompt));
    from = Math.max(from, found + 1);
    return found;
  });
}

function withoutSpaces(text: string): string {
  return text.replaceAll(/\s+/g, "");
}

/** What Forkpoint and agents add to a prompt follows it, in tags or brackets. */
function isPrompt(text: string, prompt: string): boolean {
  return prompt !== "" && text.startsWith(prompt) && /^($|[<[])/.test(text.slice(prompt.length));
}

/** Through the protocol: at a cursor where the agent has them, and else only at the tip. */
export async function cutByProtocol(
  agent: AgentProcess,
  cut: Cut,
  place: SessionPlace,
  signal: AbortSignal,
): Promise<Session> {
  if (!agent.can("fork")) throw new Error("it offers no way to fork one");
  const findBy = async (method: string): Promise<UserMessage<string | undefined> | undefined> =>
    firstToDrop(await replay(agent, method, cut.session, place, signal), cut);
  // Reading leaves a session closed. Codex reads from an index, which a sandbox lacks until the session is loaded.
  const dropped = isRecord(agent.about._meta?.sessionRead)
    ? await findBy("_session/read").catch(() => findBy("session/load"))
    : cut.turns < cut.prompts.length
      ? await findBy("session/load")
      : undefined;
  if (dropped && dropped.before === undefined) throw new Error("it can fork only at the end");
  return Session.fork(agent, { ...place, sessionId: cut.session, cursorId: dropped?.before }, signal);
}

async function replay(
  agent: AgentProcess,
  method: string,
  sessionId: string,
  { cwd }: SessionPlace,
  signal: AbortSignal,
): Promise<UserMessage<string | undefined>[]> {
  const messages: (UserMessage<string | undefined> & { id?: string | null })[] = [];
  const cursors: acp.CursorUpdate[] = [];
  let latest: string | undefined;
  let isInMessage = false;
  agent.listener = {
    update(update) {
      if (update.sessionUpdate === "cursor_update") {
        cursors.push(update);
        if (!isInMessage) latest = update.cursorId;
        return;
      }
      const isUsers = update.sessionUpdate === "user_message_chunk";
      if (isUsers) {
        const { content, messageId: id } = update;
        if (!isInMessage || id !== messages.at(-1)?.id) messages.push({ id, text: "", before: latest });
        const message = messages.at(-1);
        if (message && content.type === "text") message.text += content.text;
      }
      latest = undefined;
      isInMessage = isUsers;
    },
  };
  await agent.request(method, { sessionId, cwd, mcpServers: [] }, signal);
  if (method === "session/load" && agent.can("close"))
    await agent.request("session/close", { sessionId }, signal);
  const anchored = (id: unknown): string | undefined =>
    cursors.find(
      ({ anchor }) =>
        anchor && "messageId" in anchor && anchor.position === "before" && id && anchor.messageId === id,
    )?.cursorId;
  return messages.map(({ id, text, before }) => ({ text, before: anchored(id) ?? before }));
}

/** Cuts without the agent's ACP process, and gives the copy's id. */
type Cutter = (program: AgentProgram, cut: Cut, folder: string, signal: AbortSignal) => Promise<string>;

/** For the agents whose ACP side cannot cut a session. */
export const cutters = new Map<string, Cutter>([
  ["opencode", cutOpencode],
  ["copilot", cutCopilot],
  ["gemini", cutGemini],
]);

const opencodeMessages = z.array(
  z.object({
    info: z.object({ id: z.string(), role: z.string() }),
    parts: z.array(z.object({ text: z.string().optional(), synthetic: z.boolean().optional() })),
  }),
);

/** Through opencode's HTTP API, on loopback and behind a password of this one use. */
function cutOpencode(...[program, cut, folder, signal]: Parameters<Cutter>): Promise<string> {
  const password = randomBytes(16).toString("hex");
  const env = { ...program.env, OPENCODE_SERVER_USERNAME: "opencode", OPENCODE_SERVER_PASSWORD: password };
  const args = ["serve", "--pure", "--hostname", "127.0.0.1", "--port", "0"];
  return withHelper({ ...program, env }, args, folder, signal, async (_input, output) => {
    let url: string | undefined;
    for await (const line of createInterface(output))
      if ((url = /http:\/\/127\.0\.0\.1:\d+/.exec(line)?.[0])) break;
    const call = async (path: string, body?: object): Promise<unknown> => {
      const response = await fetch(`${url}/session/${encodeURIComponent(cut.session)}/${path}`, {
        headers: {
          authorization: `Basic ${btoa(`opencode:${password}`)}`,
          "content-type": "application/json",
        },
        ...(body && { method: "POST", body: JSON.stringify(body) }),
      });
      if (!response.ok) throw new Error(`its server answered ${response.status}`);
      return response.json();
    };
    const messages = opencodeMessages
      .parse(await call("message"))
      .filter(({ info }) => info.role === "user")
      .map(({ info, parts }) => ({ before: info.id, text: textOf(parts.filter((part) => !part.synthetic)) }));
    return z
      .object({ id: z.string() })
      .parse(await call("fork", { messageID: firstToDrop(messages, cut)?.before })).id;
  });
}

const copilotPrompt = z.object({
  type: z.literal("user.message"),
  id: z.string(),
  data: z.object({ content: z.string() }),
});

/** Through the JSON-RPC server that Copilot's SDK uses. The place to cut is read from the session's events. */
async function cutCopilot(...[program, cut, folder, signal]: Parameters<Cutter>): Promise<string> {
  const events = await readFile(
    join(agentFolder("copilot", program.env), "session-state", cut.session, "events.jsonl"),
    "utf8",
  );
  const messages = events.split("\n").flatMap((line) => {
    const event = copilotPrompt.safeParse(parseObject(line)).data;
    return event ? { before: event.id, text: event.data.content } : [];
  });
  const params = { sessionId: cut.session, toEventId: firstToDrop(messages, cut)?.before };
  return withHelper(program, ["--headless", "--stdio"], folder, signal, async (input, output) => {
    input.write(frame({ jsonrpc: "2.0", id: 1, method: "sessions.fork", params }));
    const answer = await new Promise((resolve, reject) => {
      readFrames(output, {
        onMessage: (message: object) => "id" in message && resolve(message),
        onFault: reject,
      });
    });
    return z.object({ result: z.object({ sessionId: z.string() }) }).parse(answer).result.sessionId;
  });
}

const geminiPrompt = z.object({
  type: z.literal("user"),
  content: z.array(z.object({ text: z.string().optional() })),
});

/** Gemini CLI has no interface for this. Its session is a log, so the lines up to a prompt are the session as it was. */
async function cutGemini(...[program, cut, folder]: Parameters<Cutter>): Promise<string> {
  const home = agentFolder("gemini", program.env);
  const { projects } = z
    .object({ projects: z.record(z.string(), z.string()) })
    .parse(JSON.parse(await readFile(join(home, "projects.json"), "utf8")));
  const chats = join(home, "tmp", projects[folder] ?? projects[folder.toLowerCase()] ?? "", "chats");
  const name = (await readdir(chats)).find((each) => each.endsWith(`-${cut.session.slice(0, 8)}.jsonl`));
  if (!name) throw new Error("its file was not found");
  const lines = (await readFile(join(chats, name), "utf8")).split(/(?<=\n)/);
  const messages = lines.flatMap((line, before) => {
    const text = textOf(geminiPrompt.safeParse(parseObject(line)).data?.content ?? []);
    return text ? { before, text } : [];
  });
  const id = randomUUID();
  const kept = lines.slice(0, firstToDrop(messages, cut)?.before).join("");
  const copy = join(chats, name.replace(cut.session.slice(0, 8), id.slice(0, 8)));
  await writeFile(copy, kept.replaceAll(`"sessionId":"${cut.session}"`, `"sessionId":"${id}"`), {
    flag: "wx",
    mode: 0o600,
  });
  return id;
}

/** Runs the agent's program in another role for as long as `work` takes. */
async function withHelper<Value>(
  { name, command, env }: AgentProgram,
  args: string[],
  folder: string,
  signal: AbortSignal,
  work: (input: Writable, output: Readable) => Promise<Value>,
): Promise<Value> {
  // A command that the user gave may lead to the program through another, such as npx.
  const at = command.indexOf(knownAgent(name)?.acp[1] ?? "");
  if (at < 0) throw new Error("its command is not of the usual form");
  const { child, endTree } = await spawnGuarded([...command.slice(0, at), ...args], {
    directory: folder,
    seenAt: folder,
    env,
  });
  child.stderr?.resume();
  const givenUp = once(child, "exit", {
    signal: AbortSignal.any([signal, AbortSignal.timeout(REQUEST_SECONDS * 1000)]),
  });
  try {
    return await Promise.race([
      work(child.stdin as Writable, child.stdout as Readable),
      givenUp.then(() => Promise.reject(new Error(`${args.join(" ")} ended early`))),
    ]);
  } finally {
    void endTree();
  }
}

function textOf(parts: { text?: string }[]): string {
  return parts.map(({ text = "" }) => text).join("");
}
