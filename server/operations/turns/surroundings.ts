import { fetchOf } from "../../agent/network.ts";
import { secretsOf } from "../../agent/secrets.ts";
import type { ApprovalRequest, Sandbox, Surroundings } from "../../agent/tool-environment.ts";
import { temporaryPathFor } from "../../files/staging.ts";
import { listFiles } from "../../files/trees.ts";
import type { Attendant } from "../../turns/turn-client.ts";
import type { Site } from "../../turns/turn-files.ts";
import type { Context } from "../../workspace/context.ts";
import { newId } from "../../workspace/records.ts";
import { searchFor } from "../knowledge/agent-search.ts";
import type { AgentForks } from "./agent-forks.ts";
import { notesFor } from "./agent-notes.ts";
import { approvalRules, askPerson } from "./approvals.ts";
import type { OpenTurn } from "./begin-turn.ts";
import type { LiveTurn } from "./live-turn.ts";
import { mcpToolsOf } from "./mcp.ts";
import { stubsFor } from "./stubs.ts";

export interface TurnParts extends OpenTurn {
  live: LiveTurn;
  attendant: Attendant;
  forks: AgentForks;
  /** Says yes to every question. */
  approve: boolean | undefined;
}

/** Connects the agent's tools to one thread of the workspace. */
export async function surroundingsOf(context: Context, turn: TurnParts): Promise<Surroundings> {
  const { workspace, signal } = context;
  const { attendant, forks, site, thread } = turn;
  const mcp = await mcpToolsOf(context);
  return {
    sandbox: toolSandbox(context, site),
    notes: notesFor(workspace, turn),
    search: searchFor(workspace, thread),
    stubs: await stubsFor(workspace, thread),
    fetch: fetchOf(context.client.access),
    mcp: (name) => mcp.find(name),
    approve: (request) => approve(context, turn, request),
    async diagnostics(path) {
      const window = site.sandbox.kind === "workspace" ? await attendant.serving("diagnostics") : undefined;
      return window?.request("diagnostics", { path }, signal);
    },
    fork: (name) => forks.add(name),
  };
}

export function toolSandbox({ workspace, client: { access } }: Context, site: Site): Sandbox {
  const { sandbox } = site;
  const { objects } = workspace;
  return {
    root: sandbox.root,
    folder: workspace.root,
    confined: sandbox.confined,
    readRoot: (path) => sandbox.readRoot(path),
    leftOut: (path) => sandbox.leftOut(path),
    files: async () => listFiles(objects, (await sandbox.snapshot()).tree).map(({ path }) => path),
    hasUnsavedText: (path) => site.unsaved().includes(path),
    temporaryFor: temporaryPathFor,
    preserve: (path, bytes) => site.preserve(path, bytes),
    run: (command) => sandbox.run({ ...command, env: access.env, secrets: secretsOf(access) }),
  };
}

async function approve(
  context: Context,
  turn: TurnParts,
  request: ApprovalRequest,
): ReturnType<Surroundings["approve"]> {
  if (turn.approve || request.allowedBy(await approvalRules(context))) return "allowed";
  if (!(await turn.attendant.serving("approve"))) return "nobody";
  const { call, title, subject, rules } = request;
  const question = { id: newId(), thread: turn.thread.id, call, title, subject, rules };
  // A question can wait for hours, and what the person edits meanwhile is their own work.
  await turn.site.handToPerson();
  turn.live.emit({ type: "pause", pause: { type: "question", question } });
  try {
    return await askPerson(context, turn.attendant, question);
  } finally {
    turn.live.emit({ type: "pause" });
    await turn.site.handToAgent();
  }
}
