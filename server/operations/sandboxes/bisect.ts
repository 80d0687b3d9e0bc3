/**
 * Finds the change that made a command fail:
 *
 *     judge both ends ─▶ halve the states between ─▶ run both sides again ─▶ halve the culprit's hunks
 *
 * A state is what one turn, one hand edit or one move of git left. Nothing here touches the folder.
 */
import type { Judgement } from "../../base/bisection.ts";
import { fewest, findBoundary } from "../../base/bisection.ts";
import { takePaths } from "../../files/merge.ts";
import { entryAt } from "../../files/trees.ts";
import type { History } from "../../history/history.ts";
import { ancestry, baselineOf, capturesSince, isAncestor } from "../../history/lineage.ts";
import type { ThreadCapture } from "../../history/lookup.ts";
import { findCapture, findTarget, onThread } from "../../history/lookup.ts";
import { Failure } from "../../protocol/errors.ts";
import type { HunkInfo } from "../../protocol/operations/review.ts";
import type { Bisection } from "../../protocol/operations/sandboxes.ts";
import { authorName, BISECTING, inSentence, mention } from "../../protocol/phrases.ts";
import type { CaptureRecord } from "../../protocol/records.ts";
import type { ObjectId, Snapshot } from "../../protocol/snapshot.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { CheckRun } from "../../workspace/checks.ts";
import { latestCheck } from "../../workspace/checks.ts";
import type { Context } from "../../workspace/context.ts";
import { notesAt } from "../../workspace/notes.ts";
import { hunksById, withAgentsChanges, withoutHunks } from "../../workspace/review/changes.ts";
import { provenanceOf } from "../notes/why.ts";
import { describeHunks } from "../review/list.ts";

const SKIP = 125;
/** After this many runs on its hunks, the culprit's hunks are narrowed no further. */
const MAX_RUNS_ON_HUNKS = 40;

export async function bisect(context: Context, params: Parsed<"bisect">): Promise<Bisection> {
  const { workspace, signal, client } = context;
  const { history, objects, turns } = workspace;
  const target = params.thread === undefined ? undefined : findTarget(history, params.thread);
  const isHere = !target || (target.type === "thread" && target.thread === history.current);
  if (isHere && turns.inFolder().length === 0)
    await workspace.lock((folder) => folder.saveAndCapture(signal));
  const tip = findCapture(history, params.thread);
  const missing = params.with?.find((path) => !entryAt(objects, tip.tree, path));
  if (missing !== undefined) {
    throw new Failure(
      "not_found",
      `"${missing}" is not captured in ${mention(tip)}.`,
      "Give its path from the top of the workspace.",
    );
  }
  const thread = target ? onThread(history, target).thread : history.current;
  const states = statesOf(history, startOf(history, { thread, capture: tip }, params.from), tip);
  const runner = new Runner(
    context,
    params,
    { thread, capture: tip },
    Math.ceil(Math.log2(states.length)) + 4,
  );
  try {
    return await search(runner, states);
  } finally {
    client.notify("progress", { title: BISECTING, done: 0, finished: true });
  }
}

function startOf(
  history: History,
  { thread, capture: tip }: ThreadCapture,
  from: string | undefined,
): CaptureRecord {
  if (from === undefined) {
    const line = [...ancestry(history, tip)];
    return line.find(({ id }) => id === thread.root) ?? line.at(-1) ?? tip;
  }
  const start = findCapture(history, from);
  if (isAncestor(history, start, tip)) return start;
  throw new Failure(
    "invalid_argument",
    `${mention(start)} is not in the past of ${mention(tip)}.`,
    "Pick a capture from `forkpoint timeline`.",
  );
}

interface State {
  capture: CaptureRecord;
  /** The capture that names the change: the end of its turn, if it is a turn's. */
  named: CaptureRecord;
}

/** A turn is one state, unless someone else changed files while it ran. */
function statesOf(history: History, start: CaptureRecord, tip: CaptureRecord): State[] {
  const line = capturesSince(history, start, tip);
  const ends = new Map(line.filter(({ kind }) => kind === "turn").map((end) => [end.turn, end]));
  const namedBy = (capture: CaptureRecord): CaptureRecord =>
    (capture.kind === "step" && ends.get(capture.turn)) || capture;
  const states: State[] = [{ capture: start, named: start }];
  for (const [at, capture] of line.entries()) {
    const [named, next] = [namedBy(capture), line[at + 1]];
    if ((!next || namedBy(next) !== named) && capture.tree !== states.at(-1)?.capture.tree)
      states.push({ capture, named });
  }
  return states;
}

async function search(runner: Runner, states: State[]): Promise<Bisection> {
  const { workspace } = runner.context;
  const at = (index: number): State => states.at(index) as State;
  const judge = (index: number): Promise<Judgement> => runner.judge(at(index).capture);
  const end = (outcome: Bisection["outcome"], message: string, shown?: CaptureRecord): Promise<Bisection> =>
    runner.answer({ outcome, message }, shown);

  const tip = at(-1).capture;
  // Whoever asks has just seen it fail, perhaps after an install, so an old verdict is no answer by itself.
  const remembered = runner.remembered(tip);
  if (remembered && remembered !== "bad" && (await runner.runAgain(tip)) !== remembered)
    runner.forgetOldVerdicts();
  const last = await judge(-1);
  if (last === "good") return end("passes", "It passes on the latest files, so there is nothing to find.");
  if (last === "skip")
    return end("undecided", `It exits with ${SKIP} on the latest files, so they cannot be judged.`, tip);

  const range = {
    good: states.findLastIndex(({ capture }) => runner.remembered(capture) === "good"),
    bad: states.length - 1,
  };
  const firstBad = states.findIndex(
    ({ capture }, index) => index > range.good && runner.remembered(capture) === "bad",
  );
  if (range.good >= 0 && firstBad >= 0) range.bad = firstBad;
  if (range.good < 0) {
    const start = at(0).capture;
    const old = runner.remembered(start);
    if (old && !runner.hasRun(start) && (await runner.runAgain(start)) !== old) {
      runner.forgetOldVerdicts();
      return search(runner, states);
    }
    const first = await judge(0);
    const message = `It already fails at the start, ${mention(at(0).capture)}, so no later change is to blame.`;
    if (first === "bad") return end("start_fails", message, at(0).capture);
    if (first === "good") range.good = 0;
  }
  const { good, bad } = await findBoundary(range, judge);
  if (bad - good > 1) {
    const suspects = states.slice(good + 1, bad + 1).map(({ named }) => mention(named));
    return end(
      "undecided",
      `States that exit with ${SKIP} hide the answer. The suspects are ${inSentence(suspects)}.`,
      at(bad).capture,
    );
  }

  const { runs } = runner;
  for (const [index, expected] of [
    [bad, "bad"],
    [good, "good"],
  ] as const) {
    const { capture } = at(index);
    const wasRemembered = runner.remembered(capture) !== undefined && !runner.hasRun(capture);
    if ((await runner.runAgain(capture)) === expected) continue;
    if (!wasRemembered)
      return end(
        "flaky",
        `The check is flaky: it both passed and failed on the files of ${mention(at(index).named)}.`,
      );
    // The dependencies may have changed since.
    runner.forgetOldVerdicts();
    return search(runner, states);
  }

  const { capture, named } = at(bad);
  const culprit = await provenanceOf(workspace, named);
  const isGit = named.author.type === "git" || named.kind === "carry";
  const hunks = isGit ? [] : await guiltyHunks(runner, at(good).capture, capture);
  const before = baselineOf(workspace.history, named)?.id;
  const found = {
    outcome: "found",
    message: blameSentence(named, isGit),
    capture: named.id,
    culprit,
    before,
    hunks,
    runs,
  } as const;
  return runner.answer(found, capture);
}

function blameSentence(capture: CaptureRecord, isGit: boolean): string {
  if (isGit)
    return `No turn broke it. It came with what git changed, such as by a pull: ${mention(capture)}.`;
  if (capture.author.type === "agent")
    return `It broke in a turn of ${authorName(capture.author)}: ${mention(capture)}.`;
  return `No turn broke it. It came with a change by hand: ${mention(capture)}.`;
}

/**
 * The fewest hunks that fail by themselves. Half of a change can fail for reasons of its own, as half a renaming
 * does, so those count only if all the others pass. Otherwise it is the fewest that have to be undone.
 */
async function guiltyHunks(runner: Runner, before: CaptureRecord, after: CaptureRecord): Promise<HunkInfo[]> {
  const { workspace } = runner.context;
  const changes = await withAgentsChanges(workspace, new Map(), before, after);
  const all = await describeHunks(workspace, changes, {
    tree: after.tree,
    notes: await notesAt(workspace, after),
  });
  const limit = runner.runs + MAX_RUNS_ON_HUNKS;
  runner.expected = runner.runs + 2 * Math.ceil(Math.log2(all.length || 1));
  const isWithout = async (hunks: HunkInfo[], judgement: Judgement): Promise<boolean> => {
    if (runner.runs >= limit) return false;
    const { snapshot, blocked } = await withoutHunks(
      workspace,
      after,
      changes,
      hunksById(
        changes,
        hunks.map(({ id }) => id),
      ),
    );
    return blocked.length === 0 && (await runner.judgeFiles(snapshot)) === judgement;
  };
  const causes = await fewest(all, (some) =>
    isWithout(
      all.filter((hunk) => !some.includes(hunk)),
      "bad",
    ),
  );
  if (causes.length === all.length || (await isWithout(causes, "good"))) return causes;
  return fewest(all, (some) => isWithout(some, "good"));
}

function judgementOf({ exitCode }: Pick<CheckRun, "exitCode">): Judgement {
  if (exitCode === SKIP) return "skip";
  return exitCode === 0 ? "good" : "bad";
}

/** Runs the command, once for each tree, and reports progress. */
class Runner {
  runs = 0;
  readonly #results = new Map<ObjectId, CheckRun>();
  /** Verdicts in the log say nothing of files that others are laid over. */
  #trustsLog: boolean;

  constructor(
    readonly context: Context,
    private readonly params: Parsed<"bisect">,
    private readonly tip: ThreadCapture,
    /** About how many runs there will be. */
    public expected: number,
  ) {
    this.#trustsLog = !params.with?.length;
  }

  remembered(capture: CaptureRecord): Judgement | undefined {
    const check = this.#trustsLog && this.context.workspace.history.latestCheck(capture, this.params.command);
    return check ? judgementOf(check) : undefined;
  }

  forgetOldVerdicts(): void {
    this.#trustsLog = false;
  }

  hasRun({ tree }: CaptureRecord): boolean {
    return this.#results.has(tree);
  }

  async judge(capture: CaptureRecord): Promise<Judgement> {
    return this.remembered(capture) ?? this.judgeFiles(capture, capture);
  }

  async judgeFiles(files: Snapshot, capture?: CaptureRecord): Promise<Judgement> {
    const snapshot = await this.#overlaid(files);
    return judgementOf(this.#results.get(snapshot.tree) ?? (await this.#run(snapshot, capture)));
  }

  async runAgain(capture: CaptureRecord): Promise<Judgement> {
    return judgementOf(await this.#run(await this.#overlaid(capture), capture));
  }

  async answer(
    known: Pick<Bisection, "outcome" | "message"> & Partial<Bisection>,
    failing?: CaptureRecord,
  ): Promise<Bisection> {
    const run =
      failing &&
      (this.#results.get((await this.#overlaid(failing)).tree) ??
        (await latestCheck(this.context.workspace, failing, this.params.command)));
    return { capture: null, hunks: [], runs: this.runs, totalRuns: this.runs, output: run?.output, ...known };
  }

  async #overlaid(files: Snapshot): Promise<Snapshot> {
    const paths = this.params.with ?? [];
    return paths.length > 0
      ? takePaths(this.context.workspace.objects, files, this.tip.capture, paths)
      : files;
  }

  async #run(snapshot: Snapshot, capture: CaptureRecord | undefined): Promise<CheckRun> {
    const { context, runs } = this;
    const { checks } = context.workspace;
    context.client.notify("progress", {
      title: BISECTING,
      done: runs,
      total: Math.max(this.expected, runs + 1),
    });
    const { thread } = this.tip;
    const request = {
      command: this.params.command,
      thread: context.workspace.turns.onThread(thread.id) ? undefined : thread,
    };
    const run = await (capture?.tree === snapshot.tree
      ? checks.check(context, capture, request)
      : checks.run(context, snapshot, request));
    this.runs++;
    this.#results.set(snapshot.tree, run);
    return run;
  }
}
