/** What the purge of a text erases. Its fingerprints are logged, and never the text. */

import { join } from "node:path";
import { type Pace, pacer } from "../../base/pace.ts";
import { filesUnder } from "../../files/listing.ts";
import { readManifest } from "../../files/manifest.ts";
import { readEntry } from "../../files/read-file.ts";
import type { Scan } from "../../files/scanner.ts";
import { diffTrees } from "../../files/trees.ts";
import { pathInside } from "../../protocol/containment.ts";
import type { StoredDocument } from "../../protocol/documents.ts";
import { Failure } from "../../protocol/errors.ts";
import { HIDDEN, PURGED } from "../../protocol/keys.ts";
import { systemPath } from "../../protocol/path-bytes.ts";
import type { PurgeRecord } from "../../protocol/records.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";
import { fingerprintsOf } from "../../store/fingerprints.ts";
import { unlessLost } from "../../store/lost.ts";
import type { TreeEntry } from "../../store/objects/tree.ts";
import type { Context } from "../../workspace/context.ts";
import { Secrets } from "../../workspace/secrets.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { PurgePlan } from "./erase.ts";
import { withoutStoredResponses } from "./redact-history.ts";
import { forEachCapturedFile } from "./storage.ts";

/** Anything shorter is in too much else. */
const SHORTEST = 6;
/** How many files of an ignored folder are read, so that `node_modules` does not hold a purge up. */
const LEFT_OUT_FILES = 5000;

export async function planTextPurge(
  { workspace, signal }: Context,
  given: string,
  scan: () => Promise<Scan>,
): Promise<PurgePlan> {
  const { history, objects, store } = workspace;
  const text = given.trim();
  if (text.length < SHORTEST || [PURGED, HIDDEN].some((mark) => mark.includes(text))) {
    throw new Failure(
      "invalid_argument",
      "That text is too short or too common to purge.",
      `Give the whole secret, of at least ${SHORTEST} characters.`,
    );
  }
  const fingerprints = fingerprintsOf(text);
  const secrets = new Secrets({ purges: [{ time: 0, fingerprints }], journal: { exemptPaths: new Set() } });
  const rewriter = new Rewriter(workspace, secrets, pacer(signal));

  const replacements: PurgeRecord["replacements"] = {};
  let captures = 0;
  for (const { tree } of history.allCaptures()) {
    const struck = await rewriter.tree(tree);
    if (struck === tree) continue;
    replacements[tree] = struck;
    captures++;
  }
  const texts = await rewriter.texts();
  const { records } = store.log.read();
  const labelled = records.filter(
    (record) => record.type !== "message" && secrets.hideInRecord(record) !== record,
  );
  const { live, isComplete } = await rewriter.liveFiles(await scan());
  let isInNames = records.some((record) => JSON.stringify(secrets.hideInRecord(record)).includes(text));
  await forEachCapturedFile(workspace, pacer(signal), (path) => (isInNames ||= path.includes(text)));
  for (const id of new Set(history.allCaptures().map(({ manifest }) => manifest)))
    isInNames ||= JSON.stringify((await unlessLost(() => readManifest(objects, id))) ?? {}).includes(text);

  return {
    subject: "the text",
    captures,
    messages: texts.size + labelled.length,
    live,
    copies: [],
    remaining: [
      ...(isInNames ? ["It stays in the name of a file, a git branch or a model that history records."] : []),
      ...(isComplete
        ? []
        : ["Files over the size cap, or the ends of large ignored folders, were not searched."]),
    ],
    async prepare() {
      const answers = await withoutStoredResponses(workspace, texts, signal);
      for (const [id, each] of [...texts, ...answers]) replacements[id] = objects.putBlob(each);
      return [{ type: "purge", time: Date.now(), fingerprints, replacements }];
    },
  };
}

/** Stores objects again without the text. Each gives back the same id where there is nothing to strike out. */
class Rewriter {
  readonly #done = new Map<ObjectId, ObjectId>();

  constructor(
    private readonly workspace: Workspace,
    private readonly secrets: Secrets,
    private readonly pace: Pace,
  ) {}

  async tree(id: ObjectId): Promise<ObjectId> {
    const known = this.#done.get(id);
    if (known) return known;
    const { objects } = this.workspace;
    const before = (await unlessLost(() => objects.readTree(id))) ?? [];
    const after: TreeEntry[] = [];
    for (const entry of before)
      after.push({
        ...entry,
        id: await (entry.mode === "tree" ? this.tree(entry.id) : this.#blob(entry.id)),
      });
    const result = after.every((entry, at) => entry.id === before[at]?.id) ? id : objects.putTree(after);
    this.#done.set(id, result);
    return result;
  }

  /** The new text of each message, check result and knowledge revision that holds it. */
  async texts(): Promise<Map<ObjectId, string>> {
    const { history, knowledge } = this.workspace;
    const texts = new Map<ObjectId, string>();
    for (const event of history.events()) {
      if (event.type !== "message") continue;
      const body = JSON.parse((await this.#read(event.body))?.toString() ?? "{}") as object;
      const struck = this.secrets.hideInMessage(body);
      // What a provider wants back of an answer is signed, and repeats it.
      if (struck !== body) texts.set(event.body, JSON.stringify({ ...struck, native: undefined }));
    }
    for (const { output } of history.checks) {
      const text = (await this.#read(output))?.toString() ?? "";
      if (this.secrets.hide(text) !== text) texts.set(output, this.secrets.hide(text));
    }
    for (const { id, index } of history.knowledge) {
      const revision = await unlessLost(() => knowledge.read(id));
      if (!revision) continue;
      const documents: StoredDocument[] = [];
      for (const each of revision.documents) documents.push({ ...each, text: await this.#blob(each.text) });
      if (documents.some((each, at) => each.text !== revision.documents[at]?.text))
        texts.set(index, JSON.stringify({ ...revision, documents }));
    }
    return texts;
  }

  async liveFiles({ tree, skipped }: Scan): Promise<{ live: string[]; isComplete: boolean }> {
    const { objects, root, maxFileBytes } = this.workspace;
    const live = (await diffTrees(objects, tree, await this.tree(tree))).map(({ path }) => path);
    const leftOut = skipped.filter(({ reason }) =>
      ["ignored", "protected", "purged_text", "worktree", "too_large"].includes(reason),
    );
    let isComplete = true;
    for (const { path } of leftOut) {
      let left = LEFT_OUT_FILES;
      for (const file of filesUnder(join(root, path))) {
        isComplete &&= left > 0;
        if (left-- === 0) break;
        await this.pace();
        const reading = readEntry(systemPath(file), maxFileBytes);
        isComplete &&= reading !== "too_large";
        if (typeof reading !== "string" && this.secrets.holdsPurgedText(reading.bytes, path))
          live.push(pathInside(root, file) ?? path);
      }
    }
    return { live: live.sort(), isComplete };
  }

  async #blob(id: ObjectId): Promise<ObjectId> {
    const known = this.#done.get(id);
    if (known) return known;
    const bytes = await this.#read(id);
    const struck = bytes && this.secrets.withoutPurgedText(bytes);
    const result = struck && struck !== bytes ? this.workspace.objects.putBlob(struck) : id;
    this.#done.set(id, result);
    return result;
  }

  async #read(id: ObjectId): Promise<Buffer | undefined> {
    await this.pace();
    return unlessLost(() => this.workspace.objects.readBlob(id));
  }
}
