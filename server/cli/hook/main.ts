/** `forkpoint hook`: turns another agent's hook call into one request to the host. */

import { writeSync } from "node:fs";
import { reportHookFailure, sendAgentEvent } from "../../client/agent-events.ts";
import { enclosingWorkspace, hasHistory } from "../../client/locate.ts";
import { agentNames, isAgentName } from "../../protocol/agents.ts";
import { Failure, messageOf } from "../../protocol/errors.ts";
import { HOSTED_VARIABLE } from "../../protocol/hosted-agents.ts";
import { keysOf, withoutKeys } from "../../protocol/keys.ts";
import { limitExceeded } from "../../protocol/limits.ts";
import { eventOf, foldersOf, replyOf } from "./formats.ts";
import { type Payload, parsePayload, withAnswer } from "./payload.ts";

/** How long an agent is kept waiting. The host finishes what it was sent, also after the hook has left. */
const PATIENCE_SECONDS = 4;
const MAX_EVENT_BYTES = 64 * 1024 * 1024;

/** `forkpoint [-C DIR] hook AGENT`. Agents take other exit codes for a veto or an error, so it always exits 0. */
export async function main(args: string[]): Promise<void> {
  const at = args.indexOf("-C");
  const folder = at < 0 ? undefined : args[at + 1];
  const [, agent = ""] = args.filter((word, index) => !word.startsWith("-") && (at < 0 || index !== at + 1));
  let payload: Payload = {};
  const workspaces = (): string[] =>
    (folder === undefined ? workspacesOf(payload) : [folder].filter((it) => hasHistory(it))).filter(
      (it) => it !== process.env[HOSTED_VARIABLE],
    );
  const fail = (error: unknown): never => {
    for (const workspace of workspaces()) {
      attempt(() => reportHookFailure(workspace, agent, error));
      attempt(() => writeSync(2, `forkpoint: ${messageOf(error)}\n`));
    }
    return process.exit(0);
  };
  setTimeout(() => fail(tooSlow()), PATIENCE_SECONDS * 1000);
  try {
    payload = parsePayload(withoutKeys(await readInput(), keysOf({ env: process.env })));
    const reply = await handle(agent, payload, workspaces());
    if (reply)
      await new Promise((done) => process.stdout.on("error", done).write(`${JSON.stringify(reply)}\n`, done));
  } catch (error) {
    fail(error);
  }
  process.exit(0);
}

async function handle(agent: string, payload: Payload, workspaces: string[]): Promise<object | undefined> {
  if (workspaces.length === 0) return undefined;
  if (!isAgentName(agent)) {
    throw new Failure(
      "invalid_argument",
      `"${agent}" is not an agent that Forkpoint knows.`,
      `Use ${agentNames.join(", ")}.`,
    );
  }
  const read = eventOf(agent, payload);
  if (!read) return undefined;
  const event = await withAnswer(read, payload);
  const briefings = await Promise.all(workspaces.map((workspace) => sendAgentEvent(workspace, event)));
  return replyOf(event, payload, briefings.flatMap(({ context }) => context ?? []).join("\n\n") || undefined);
}

function workspacesOf(payload: Payload): string[] {
  return [
    ...new Set(foldersOf(payload).flatMap((folder) => attempt(() => enclosingWorkspace(folder)) ?? [])),
  ];
}

/** It reads to the end even past the limit, so that the agent's write never fails. */
function readInput(): Promise<string> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    process.stdin.on("error", reject);
    process.stdin.on(
      "data",
      (chunk: Buffer) => (size += chunk.length) <= MAX_EVENT_BYTES && chunks.push(chunk),
    );
    process.stdin.on("end", () => {
      if (size <= MAX_EVENT_BYTES) resolve(Buffer.concat(chunks).toString());
      else
        reject(
          limitExceeded("The event's size in bytes", MAX_EVENT_BYTES, "The next event captures its changes."),
        );
    });
  });
}

function tooSlow(): Failure {
  return new Failure(
    "host_unavailable",
    `The hook was not done within ${PATIENCE_SECONDS} seconds, and let the agent go on.`,
    "That turn may be captured late or in part. A first capture of a large folder can take this long.",
  );
}

function attempt<Value>(work: () => Value): Value | undefined {
  try {
    return work();
  } catch {
    // A folder that is gone has no store, and a failure that cannot be reported must still not reach the agent.
    return undefined;
  }
}
