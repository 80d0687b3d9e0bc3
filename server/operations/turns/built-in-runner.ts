/** Forkpoint's own agent as the runner of a turn: it connects the agent's loop and tools to one thread. */

import { runLoop } from "../../agent/loop.ts";
import { fetchOf } from "../../agent/network.ts";
import { notesNotice } from "../../agent/notices.ts";
import { cannotSee } from "../../agent/providers/failures.ts";
import { withRetries } from "../../agent/providers/retry.ts";
import { instructionNotices } from "../../agent/system-prompt.ts";
import type { FileNote, Notes, ToolEnvironment, ToolFiles } from "../../agent/tool-environment.ts";
import { mayWriteFiles, onlyReads } from "../../agent/tools/toolbox.ts";
import { temporaryPathFor } from "../../files/staging.ts";
import { listFiles } from "../../files/trees.ts";
import type { Thread } from "../../history/thread.ts";
import { Failure } from "../../protocol/errors.ts";
import { agentTitle, OWN_AGENT } from "../../protocol/hosted-agents.ts";
import type { RunOptions } from "../../protocol/operations/turns.ts";
import type { ManagedTurn, Runner } from "../../turns/managed-turn.ts";
import type { Context } from "../../workspace/context.ts";
import { commandAccess } from "../../workspace/sandboxes.ts";
import { searchFor } from "../knowledge/agent-search.ts";
import { notesForAgent } from "../notes/describe.ts";
import { notesInFolder, scanFolder } from "../notes/folder.ts";
import { openNotesIn } from "../notes/list.ts";
import { locateTarget } from "../notes/locate.ts";
import { findNote, firstRevision, labelOf, summaryOf } from "../notes/revise.ts";
import { AgentForks } from "./agent-forks.ts";
import { addApprovalRule, approvalRules } from "./approvals.ts";
import { reachModel } from "./models.ts";
import { changesNotice, placedNotes } from "./news.ts";
import { chooseConfiguration, type ModelChoice, mcpToolsOf } from "./pinning.ts";
import { stubsFor } from "./stubs.ts";

/** A thread with more open notes than this is told of them file by file. */
const NOTES_TOLD_UP_FRONT = 20;

export async function builtInRunner(context: Context, thread: Thread, request: RunOptions): Promise<Runner> {
  const choice = await chooseConfiguration(context, thread, request.model);
  const { configuration } = choice;
  const author = { type: "agent", name: agentTitle(OWN_AGENT), model: configuration.model } as const;
  return {
    author,
    configuration,
    async requireImages(turn) {
      const { images } = await reachModel(turn.context, turn.client, choice).describe();
      if (images === false) throw cannotSee(configuration.model);
    },
    run: (turn) => drive(turn, choice, request),
  };
}

async function drive(turn: ManagedTurn, choice: ModelChoice, request: RunOptions): Promise<void> {
  const { workspace, thread, author, context } = turn;
  const forks = new AgentForks(workspace, thread, author);
  const environment = await toolEnvironment(turn, forks, request);
  const { ask, describe } = reachModel(context, turn.client, choice);
  await runLoop({
    configuration: choice.configuration,
    model: withRetries(ask, (pause) => turn.emit({ type: "pause", pause })),
    describeModel: describe,
    effort: context.client.access.effort,
    warnings: choice.warnings ?? [],
    environment,
    signal: context.signal,
    messages: () => turn.messages,
    record: (content, measures = {}) =>
      content.kind === "tool"
        ? turn.recordCall(content.body, measures, mayWriteFiles(content.body.call))
        : turn.record(content, measures),
    emit: (change) => turn.emit(change),
    async recordNotices() {
      const notices = [
        ...(await instructionNotices(environment.sandbox, turn.messages, workspace.repository.layout()?.top)),
        notesNotice(await notesUpFront(turn), turn.messages),
        await changesNotice(workspace, thread),
      ];
      for (const body of notices) if (body) await turn.record({ kind: "notice", body });
    },
    step: (work, calls) =>
      turn.step(
        () =>
          work().finally(async () => {
            if (forks.pending) await forks.startAt(await turn.files.capture({ kind: "step", author }));
          }),
        { onlyReads: calls.every(onlyReads) },
      ),
  });
}

async function toolEnvironment(
  turn: ManagedTurn,
  forks: AgentForks,
  { approve }: RunOptions,
): Promise<ToolEnvironment> {
  const { workspace, thread, context } = turn;
  const mcp = await mcpToolsOf(context);
  return {
    sandbox: toolFiles(turn),
    notes: toolNotes(turn),
    images: workspace.objects,
    earlierMessages: () => turn.earlierMessages(),
    search: searchFor(workspace, thread),
    stubs: await stubsFor(workspace, thread),
    fetch: fetchOf(context.client.access),
    mcp(name) {
      const call = mcp.find(name);
      return call && ((...args) => turn.captureBeforeCommand().then(() => call(...args)));
    },
    fork: (name) => forks.add(name),
    async approve(request) {
      if (approve || request.allowedBy(await approvalRules(context))) return "allowed";
      const { call, title, subject } = request;
      const rules = request.rules.filter(({ pattern }) => workspace.secrets.hide(pattern) === pattern);
      const answer = await turn.ask({ call, title, subject, rules });
      if (answer === "always") for (const rule of rules) await addApprovalRule(context, rule);
      return answer === undefined
        ? "nobody"
        : answer === "allow" || answer === "always"
          ? "allowed"
          : "denied";
    },
    async diagnostics(path) {
      const window = turn.sandbox === "workspace" ? await turn.client.serving("diagnostics") : undefined;
      return window?.request("diagnostics", { path }, context.signal);
    },
  };
}

export function toolFiles(turn: ManagedTurn): ToolFiles {
  const { workspace, files } = turn;
  const { sandbox } = files;
  return {
    root: sandbox.root,
    folder: workspace.root,
    confined: sandbox.confined,
    readRoot: (path) => sandbox.readRoot(path),
    leftOut: (path) => sandbox.leftOut(path),
    files: async () =>
      (await listFiles(workspace.objects, (await sandbox.snapshot()).tree)).map(({ path }) => path),
    hasUnsavedText: (path) => turn.hasUnsavedText(path),
    hide: workspace.secrets.hide,
    temporaryFor: temporaryPathFor,
    preserve: (path, bytes, isOwnWork) => files.preserve(path, bytes, isOwnWork),
    async run(command) {
      await turn.captureBeforeCommand();
      return sandbox.run({ ...command, ...commandAccess(turn.context) });
    },
  };
}

function toolNotes({ workspace, files, sandbox, author }: ManagedTurn): Notes {
  return {
    async inFile(path) {
      if (workspace.notes.revisions.isEmpty) return [];
      // Earlier calls of the same step may have changed files, and reading makes no capture.
      const now =
        sandbox === "workspace"
          ? await scanFolder({ workspace })
          : { capture: files.tip(), tree: (await files.sandbox.snapshot()).tree };
      return notesForAgent(workspace, openNotesIn(await notesInFolder(workspace, now), path));
    },
    async add(note) {
      const place = await locateTarget(workspace, (await files.capturePending()).tree, note);
      const revision = firstRevision(author, note, place);
      const label = labelOf(summaryOf("add", place));
      const capture = await files.capture({ kind: "note", author, label, notes: [revision] });
      const [added] = notesForAgent(workspace, [await findNote(workspace, capture, revision.note)]);
      if (!added) throw new Failure("not_found", `${note.path} went away while the note was added.`);
      return added;
    },
  };
}

async function notesUpFront(turn: ManagedTurn): Promise<FileNote[]> {
  const open = await placedNotes(turn);
  return open.length <= NOTES_TOLD_UP_FRONT ? notesForAgent(turn.workspace, open) : [];
}
