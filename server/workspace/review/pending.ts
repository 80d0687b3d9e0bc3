/** The pending hunks of each capture, derived along its line of history. */
import { LRUCache } from "lru-cache";
import { Queue } from "../../base/queue.ts";
import { despiteLosses, diffTrees, fileAt, type TreeChange } from "../../files/trees.ts";
import type { History } from "../../history/history.ts";
import { sourceOf } from "../../history/lineage.ts";
import type { Thread } from "../../history/thread.ts";
import type { CaptureRecord, GitHead, KeepRecord } from "../../protocol/records.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";
import { type Authorship, idOf } from "../../review/hunks.ts";
import {
  keep,
  type Pending,
  type PendingFile,
  reviewablesOf,
  undo,
  withHunks,
} from "../../review/pending-file.ts";
import { Checkpoints } from "../../store/checkpoints.ts";
import { knownHead, type Move } from "../git/heads.ts";
import type { Workspace } from "../workspace.ts";
import { updated, withAgentsChanges, withOthersChanges, withoutCommitted, withoutKept } from "./changes.ts";

interface Derived {
  pending: Pending;
  /** About how many captures' work it would take to derive again from the last checkpoint. */
  cost: number;
}

/** Raised when hunks are derived by other rules. */
const RULES = 1;
const CHECKPOINT_COST = 100;
const COST_OF_A_COMMIT = 10;
const REMEMBERED = 64;
/** How far back a restored file is looked for, to bring its hunks back with it. */
const MAX_LOOK_BACK = 200;

/** What awaits review at a capture, as one thread has it. */
export async function pendingAt(
  workspace: Workspace,
  capture: CaptureRecord,
  thread: Thread,
): Promise<Pending> {
  const { history } = workspace;
  const keeps = history.keeps.get(capture.id)?.filter((keep) => inherits(history, thread, keep)) ?? [];
  return withoutKept(await workspace.cached(openCache).asCaptured(capture), keeps);
}

/** The same for the folder, whose files and whose HEAD can be ahead of its capture. */
export async function pendingInFolder(
  workspace: Workspace,
  capture: CaptureRecord,
  tree: ObjectId,
): Promise<Pending> {
  const { history } = workspace;
  const move = commitsBetween(history, capture.git, knownHead(workspace));
  // An editor asks at every pause in typing.
  const last = workspace.cached(lastInFolder);
  const key = [capture.id, history.current.id, history.keeps.get(capture.id)?.length, tree, move.to].join();
  if (last.key === key) return last.pending;
  const captured = await pendingAt(workspace, capture, history.current);
  const edited = await withOthersChanges(
    workspace,
    await withoutCommitted(workspace, captured, capture.tree, move),
    capture.tree,
    tree,
  );
  const pending = tree === capture.tree ? edited : await withoutCommitted(workspace, edited, tree, move);
  return Object.assign(last, { key, pending }).pending;
}

function lastInFolder(): { key: string; pending: Pending } {
  return { key: "", pending: new Map() };
}

function inherits(history: History, thread: Thread, keep: KeepRecord): boolean {
  if (keep.thread === thread.id) return true;
  const parent = history.thread(thread.parent);
  return history.precedesThread(keep, thread) && (!parent || inherits(history, parent, keep));
}

/** What a person committed between two values of HEAD. An agent's own commits count only with the person's next. */
function commitsBetween(
  { journal: { heads } }: History,
  before: GitHead | undefined,
  after: GitHead | undefined,
): Move {
  const from = before?.commit ?? null;
  const to = after ? after.commit : from;
  const arrivalAt = (commit: string | null): number => heads.findIndex(({ head }) => head.commit === commit);
  if (from === to || heads[arrivalAt(to)]?.inTurn) return { from: to, to };
  const at = arrivalAt(from);
  const lastOwn = heads.findLast(({ inTurn }, index) => index <= at && !inTurn);
  return { from: lastOwn ? lastOwn.head.commit : from, to };
}

function openCache(workspace: Workspace): PendingCache {
  return new PendingCache(workspace);
}

class PendingCache {
  readonly #recent = new LRUCache<string, Derived>({ max: REMEMBERED });
  readonly #checkpoints: Checkpoints<PendingFile>;
  readonly #queue = new Queue();

  constructor(private readonly workspace: Workspace) {
    const { store, history } = workspace;
    this.#checkpoints = new Checkpoints(store.cachePath("review"), `${RULES} ${history.purges.length}`);
  }

  /** Before anything was kept there. */
  asCaptured(capture: CaptureRecord): Promise<Pending> {
    return this.#queue.run(() => this.#derive(capture));
  }

  async #derive(target: CaptureRecord): Promise<Pending> {
    const { history, activity } = this.workspace;
    const line: CaptureRecord[] = [];
    let known: Derived | undefined;
    let before: CaptureRecord | undefined = target;
    for (; before && !(known = await this.#recall(before)); before = sourceOf(history, before))
      line.push(before);

    let { pending, cost } = known ?? { pending: new Map(), cost: 0 };
    for (const capture of line.reverse()) {
      activity.stopping.throwIfAborted();
      if (before) {
        const hasCommits = before.git?.commit !== capture.git?.commit;
        if (pending.size > 0 || capture.review) cost += hasCommits ? COST_OF_A_COMMIT : 1;
        pending = await this.#step(await withoutKept(pending, this.#keptBefore(capture)), before, capture);
      }
      if (cost >= CHECKPOINT_COST) {
        await this.#checkpoints.save(capture.id, pending);
        cost = 0;
      }
      this.#remember(capture, { pending, cost });
      before = capture;
    }
    return pending;
  }

  /** Commits are looked for on both sides of the change, since either can have come first. */
  async #step(inherited: Pending, before: CaptureRecord, capture: CaptureRecord): Promise<Pending> {
    const { workspace } = this;
    const move = commitsBetween(workspace.history, before.git, capture.git);
    const pending = await withoutCommitted(workspace, inherited, before.tree, move);
    if (before.tree === capture.tree) return pending;
    const changed = capture.review
      ? await withAgentsChanges(workspace, pending, before, capture)
      : await this.#afterPerson(pending, before, capture);
    return withoutCommitted(workspace, changed, capture.tree, move);
  }

  async #afterPerson(pending: Pending, before: CaptureRecord, capture: CaptureRecord): Promise<Pending> {
    const { objects } = this.workspace;
    const trees = despiteLosses(objects);
    const edited = await withOthersChanges(this.workspace, pending, before.tree, capture.tree);
    if (capture.undone) {
      // The record says exactly which lines went, where a diff could only guess among repeated ones.
      return updated(edited, capture.undone.files, async (guess, { path, ranges }) => {
        const file = pending.get(path);
        const exact = file && (await undo(objects, file, ranges));
        return exact && exact.version?.id === fileAt(trees, capture.tree, path)?.id ? exact.rest : guess;
      });
    }
    if (capture.kind !== "restore" && capture.kind !== "revert") return edited;
    return updated(edited, await diffTrees(trees, before.tree, capture.tree), async (file, change) => {
      const earlier = await this.#whenLastHeld(capture, change);
      if (!earlier?.file) return earlier ? undefined : file;
      const move = commitsBetween(this.workspace.history, earlier.git, capture.git);
      const back = await withoutCommitted(
        this.workspace,
        new Map([[change.path, earlier.file]]),
        capture.tree,
        move,
      );
      return back.get(change.path);
    });
  }

  /** What was pending in a file when it last had these contents, less what has been kept since. */
  async #whenLastHeld(
    capture: CaptureRecord,
    { path, after }: TreeChange,
  ): Promise<{ file: PendingFile | undefined; git?: GitHead } | undefined> {
    const { history, objects } = this.workspace;
    const kept = new Set<string>();
    let later = capture;
    for (let steps = 0; steps < MAX_LOOK_BACK; steps++) {
      const earlier = sourceOf(history, later);
      // Only an undo of the last change reaches back past a commit, which can hold a part of a hunk.
      if (!earlier || (steps > 1 && earlier.git?.commit !== capture.git?.commit)) break;
      const isSame = fileAt(despiteLosses(objects), earlier.tree, path)?.id === after?.id;
      const keeps = this.#keptBefore(later).flatMap(({ files }) =>
        files.filter((each) => each.path === path),
      );
      const file = isSame || keeps.length > 0 ? (await this.#derive(earlier)).get(path) : undefined;
      if (file) {
        const rest = keeps.reduce<PendingFile | undefined>(
          (left, { ranges }) => left && keep(left, ranges),
          file,
        );
        const open = new Set(rest && reviewablesOf(rest).map(idOf));
        for (const hunk of reviewablesOf(file))
          if (!open.has(idOf(hunk))) for (const id of hunk.ids) kept.add(id);
      }
      if (isSame) {
        const isOpen = (hunk: Authorship): boolean => !kept.has(idOf(hunk));
        if (file?.whole) return { file: isOpen(file.whole) ? file : undefined, git: earlier.git };
        return { file: file && withHunks(file, file.hunks.filter(isOpen)), git: earlier.git };
      }
      later = earlier;
    }
    return undefined;
  }

  /** What had been kept at the capture that this one goes on from. */
  #keptBefore(capture: CaptureRecord): KeepRecord[] {
    const { history } = this.workspace;
    const thread = capture.notesFrom === undefined ? history.thread(capture.thread) : undefined;
    return (history.keeps.get(sourceOf(history, capture)?.id ?? "") ?? []).filter(
      (keep) => history.precedes(keep, capture) && (!thread || inherits(history, thread, keep)),
    );
  }

  async #recall(capture: CaptureRecord): Promise<Derived | undefined> {
    const known = this.#recent.get(capture.id);
    if (known || !this.#checkpoints.has(capture.id)) return known;
    const pending = await this.#checkpoints.load(capture.id);
    return pending && this.#remember(capture, { pending, cost: 0 });
  }

  #remember({ id }: CaptureRecord, derived: Derived): Derived {
    this.#recent.set(id, derived);

    return derived;
  }
}
