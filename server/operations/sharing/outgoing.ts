/** A thread as it would leave, and the account of it that a person sees first. */
import { posix } from "node:path";
import { pace } from "../../base/pace.ts";
import { putManifest, readManifest } from "../../files/manifest.ts";
import { changesBetween } from "../../files/trees.ts";
import type { Thread } from "../../history/thread.ts";
import { editorText } from "../../notes/text.ts";
import type { Image, ToolBody } from "../../protocol/conversation.ts";
import { limitExceeded, limits } from "../../protocol/limits.ts";
import type { SharePreview } from "../../protocol/operations/sharing.ts";
import { oneLine } from "../../protocol/phrases.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";
import { committedFiles } from "../../repository/commits.ts";
import { isSecretName } from "../../sandbox/scratch/secret-files.ts";
import { bodySchemas, type SharedThread } from "../../sharing/format.ts";
import { BorrowedObjects } from "../../store/borrowed-objects.ts";
import { lineOf } from "../../workspace/elsewhere/line.ts";
import { pathsAsCommitted } from "../../workspace/git/versions.ts";
import type { Workspace } from "../../workspace/workspace.ts";

export interface Outgoing {
  shared: SharedThread;
  /** Each tree and blob that it names. */
  named: Map<ObjectId, "file" | "tree">;
  /** The store's, and in memory the messages as they leave. */
  objects: BorrowedObjects;
}

/** Forkpoint's own tools and commands quote knowledge documents and other threads, which do not leave. */
function quotesOthers({ call, action }: Partial<ToolBody>): boolean {
  const isTool = /search_?(knowledge|history)|forkpoint/i;
  const isCommand =
    /\bforkpoint(\.cjs)?\W+(-C \S+ )?(search|knowledge|chat|threads|timeline|show|diff|cat|notes?|why|describe)\b/;
  const { name = "", arguments: given = "" } = call ?? {};
  if (action === "execute" || /^(run_command|bash|shell)/i.test(name)) return isCommand.test(given);
  // A hosted agent may give a tool's name only among its arguments.
  return isTool.test(name) || (action === "other" && isTool.test(given));
}

export async function outgoing(workspace: Workspace, thread: Thread): Promise<Outgoing> {
  const shared = await lineOf(workspace, thread);
  if (Buffer.byteLength(JSON.stringify(shared)) > limits.sharedRecordBytes)
    throw limitExceeded(
      "The size in bytes of this thread's record",
      limits.sharedRecordBytes,
      "Share a thread that was started later with `forkpoint new`.",
    );
  const objects = new BorrowedObjects(workspace.objects.repository);
  const named: Outgoing["named"] = new Map(shared.checks.map(({ output }) => [output, "file"]));
  const tracked = new Set(await workspace.repository.git.fields(["ls-files", "-z"]));
  for (const event of shared.events) {
    await pace();
    if (event.type === "capture") {
      named.set(event.tree, "tree");
      // The names of files that were left out stay here, unless git has them. Those must not seem deleted.
      const { skipped, modes } = await readManifest(objects, event.manifest);
      event.manifest = putManifest(objects, {
        skipped: skipped.filter(({ path }) => tracked.has(path)),
        modes,
      });
      if (event.manifest) named.set(event.manifest, "file");
      continue;
    }
    const given = JSON.parse((await objects.readBlob(event.body)).toString()) as Partial<ToolBody>;
    const isQuote = event.kind === "tool" && quotesOthers(given);
    const body = bodySchemas[event.kind].parse(isQuote ? { ...given, output: "(Not shared.)" } : given);
    event.body = objects.putBlob(JSON.stringify(body));
    for (const id of [event.body, ...((body as { images?: Image[] }).images ?? []).map((image) => image.id)])
      named.set(id, "file");
  }
  return { shared, named, objects };
}

type Account = Omit<SharePreview, "thread" | "head" | "remote" | "owner">;

export async function accountOf(
  workspace: Workspace,
  { shared, named, objects }: Outgoing,
  signal: AbortSignal,
): Promise<Account> {
  const { secretsIn } = await import("../../sharing/secret-scan.ts");
  const secrets = new Map<string, Account["secrets"][number]>();
  const scan = async (place: string, text: string, path = "record.txt"): Promise<void> => {
    await pace();
    signal.throwIfAborted();
    for (const kind of await secretsIn(text, path)) secrets.set(`${kind} ${place}`, { place, kind });
  };
  const { events, checks, decided } = shared;
  const forkPoint = events.findIndex(({ id }) => id === shared.base);
  const turns: Account["turns"] = [];
  for (const [at, event] of events.entries()) {
    if (event.type === "capture") {
      for (const { text, anchor } of event.notes ?? []) await scan(`a note on ${anchor.path}`, text);
      if (event.kind === "manual" && event.label) await scan("a capture's label", event.label);
      continue;
    }
    if (event.kind === "prompt") {
      // The account is printed, and may end in a log.
      const prompt =
        (await secretsIn(event.label ?? "", "prompt.txt")).length > 0
          ? "(It seems to hold a secret.)"
          : (event.label ?? "");
      turns.push({ prompt, inherited: at < forkPoint });
    }
    const part = {
      prompt: "the prompt",
      answer: "an answer",
      tool: `the call of ${oneLine(event.label ?? "a tool", 60)}`,
    }[event.kind];
    await scan(
      `${part} in turn ${turns.length}`,
      wordsIn(JSON.parse((await objects.readBlob(event.body)).toString())),
    );
  }
  for (const { command, output } of checks)
    await scan("a check", `${command}\n${(await objects.readBlob(output)).toString()}`);
  await scan("the thread's name or reason", `${shared.name}\n${decided?.reason ?? ""}`);

  let bytes = JSON.stringify(shared).length;
  for (const [id, mode] of named) if (mode === "file") bytes += (await objects.readBlob(id)).length;
  const { git } = workspace.repository;
  const commit = workspace.repository.head()?.commit ?? null;
  const committed = await committedFiles(git, commit);
  const [seen, uncommitted] = [new Set<ObjectId>(), new Set<string>()];
  let [files, before]: [number, ObjectId | null] = [0, null];
  for (const { tree } of events.filter((event) => event.type === "capture")) {
    const changed = [...changesBetween(objects, before, tree)].flatMap(({ path, after }) =>
      after ? { path, id: after.id } : [],
    );
    // What HEAD has is the repository's to answer for.
    const same = await pathsAsCommitted(workspace, tree, {
      commit,
      files: new Map(changed.map(({ path }) => [path, committed.get(path)])),
    });
    for (const { path, id } of changed) {
      const contents = await objects.readBlob(id);
      if (!seen.has(id)) bytes += contents.length;
      seen.add(id);
      await pace();
      if (same.has(path)) continue;
      uncommitted.add(path);
      if (isSecretName(posix.basename(path), "file"))
        secrets.set(path, { place: path, kind: "private settings" });
      await scan(path, editorText(contents) ?? "", path);
    }
    if (before === null) files = changed.length;
    before = tree;
  }
  const count = (kind: string): number => events.filter((event) => event.kind === kind).length;
  const notes = new Set(
    events.flatMap((event) => (event.type === "capture" && event.notes?.map(({ note }) => note)) || []),
  );
  return {
    turns,
    answers: count("answer"),
    outputs: count("tool") + checks.length,
    notes: notes.size,
    files,
    uncommitted: [...uncommitted].sort(),
    bytes,
    secrets: [...secrets.values()],
  };
}

/** Without JSON's escapes, which would hide a key of several lines from the scanner. A call's arguments are JSON too. */
function wordsIn(value: unknown): string {
  if (typeof value === "string") return value.replaceAll("\\n", "\n");
  return typeof value === "object" && value !== null ? Object.values(value).map(wordsIn).join("\n") : "";
}
