/**
 * Cases that need no labels. A function that a real commit edited under the same name is the same function, and stays so
 * when a script then renames, moves or nests it. The rest of the commit supplies the look-alikes.
 */
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { basename, dirname, extname } from "node:path";
import { groupBy } from "../../../server/notes/groups.ts";
import { languageOf } from "../../../server/notes/languages/index.ts";
import { type Definition, isCallable, outlineOf } from "../../../server/notes/outline.ts";
import { blobId } from "../../../server/store/objects.ts";
import { type Case, type Commit, extract } from "./cases.ts";

type Files = Map<string, string>;

interface Subject {
  path: string;
  symbol: Definition;
  text: string;
  /** The commit's files afterwards, which a change rewrites. */
  files: Files;
  pick: <Item>(items: Item[]) => Item | undefined;
  /** Functions of the same language from other commits. */
  strangers: { name: string; code: string }[];
}

/** Where the function's name is afterwards, null if it is gone, and undefined if the change does not apply. */
type Answer = { path: string; name: string } | null | undefined;

const MAX_FILES = 20;

const changes: Record<string, (subject: Subject) => Answer | Promise<Answer>> = {
  rename: (subject) => rename(subject, subject.path),
  move: async (subject) => {
    const path = await move(subject);
    return path === undefined ? undefined : { path, name: subject.symbol.name };
  },
  "move and rename": async (subject) => rename(subject, await move(subject)),
  nest({ path, symbol, text, files }) {
    const wrap = nests[extname(path)];
    const [start, end] = wholeLines(text, symbol);
    const code = text.slice(start, end);
    if (!wrap) return undefined;
    files.set(
      path,
      text.slice(0, start) +
        wrap(code.replace(/^(?=.)/gm, "    "), /^[ \t]*/.exec(code)?.[0] ?? "") +
        text.slice(end),
    );
    return { path, name: symbol.name };
  },
  "body to a helper"({ path, symbol, text, files }) {
    const [start, end] = wholeLines(text, symbol);
    const helper = `${symbol.name}Inner`;
    const parameters =
      /\(([^()]*)\)/.exec(text.slice(symbol.nameStart, symbol.bodyStart))?.[1]?.match(/\w+(?=\s*(,|$))/g) ??
      [];
    const isShell = languageOf(path, text)?.family === "bash";
    const call = isShell ? `${helper} "$@"` : `return ${helper}(${parameters.join(", ")})`;
    const body = text[symbol.bodyStart] === "{" ? `{ ${call}; }` : path.endsWith(".py") ? call : undefined;
    if (!body) return undefined;
    const copy =
      text.slice(start, symbol.nameStart) + helper + text.slice(symbol.nameStart + symbol.name.length, end);
    files.set(
      path,
      `${text.slice(0, symbol.bodyStart)}${body}${text.slice(symbol.end, end)}\n${copy}${text.slice(end)}`,
    );
    return { path, name: symbol.name };
  },
  delete: (subject) => replace(subject, ""),
  "replace by a stranger"(subject) {
    const stranger = subject.pick(subject.strangers.filter(({ name }) => !subject.text.includes(name)));
    return stranger && replace(subject, stranger.code);
  },
};

const braces = (head: string) => (code: string, indent: string) =>
  `${indent}${head} Inner {\n${code}${indent}}\n`;
const nests: Record<string, (code: string, indent: string) => string> = {
  ".java": braces("static class"),
  ".cs": braces("class"),
  ".kt": braces("class"),
  ".swift": braces("struct"),
  ".rs": braces("mod"),
  ".py": (code, indent) => `${indent}class Inner:\n${code}`,
  ".rb": (code, indent) => `${indent}class Inner\n${code}${indent}end\n`,
};

/**
 * At most one case from each commit, in a seeded order, with the kinds of change in turn.
 * `unscripted` keeps to the commits that moved or emptied a function themselves, which are few.
 */
export async function* generate(
  repository: string,
  { count, unscripted }: { count: number; unscripted?: boolean },
): AsyncGenerator<{ commit: Commit; one: Case }> {
  const hash = (text: string): number => createHash("sha1").update(text).digest().readUInt32BE();
  const log = execFileSync(
    "git",
    ["-C", repository, "rev-list", "--no-merges", "--min-parents=1", "-3000", "HEAD"],
    { encoding: "utf8" },
  );
  const strangers = new Map<string, Subject["strangers"]>();
  let made = 0;
  for (const id of log.trim().split("\n").sort()) {
    if (made === count) return;
    const commit = tryExtract(id, repository);
    if (!commit || commit.changes.length > MAX_FILES) continue;
    const read = (blob: string | undefined): string =>
      Buffer.from(commit.blobs[blob ?? ""] ?? "", "base64").toString();
    const pick: Subject["pick"] = (items) => items[hash(`${id} ${items.length}`) % items.length];
    const survivors = await survivingFunctions(commit, read);
    const caseOf = ({ before }: Survivor, kind: string, after: Case["after"]): Case => ({
      id: `${id.slice(0, 10)} ${before.path} ${before.symbol.name}`,
      repo: repository,
      before_commit: `${id}^`,
      after_commit: id,
      language: languageOf(before.path, before.text)?.family ?? "",
      kind,
      before: { path: before.path, name: before.symbol.name, line: before.symbol.line },
      after,
    });
    const hard = pick(survivors.filter(hardChangeOf));
    if (hard) {
      yield {
        commit,
        one: caseOf(hard, hardChangeOf(hard) ?? "", {
          path: hard.path,
          name: hard.symbol.name,
          line: hard.symbol.line,
        }),
      };
      made++;
      continue;
    }
    const chosen = pick(
      survivors.filter(
        (now) => now.isUnique && now.path === now.before.path && codeOf(now) !== codeOf(now.before),
      ),
    );
    if (!chosen || unscripted) continue;
    const { path, symbol, text } = chosen;
    const others = strangers.get(extname(path)) ?? [];
    strangers.set(extname(path), [
      ...others,
      { name: symbol.name, code: text.slice(...wholeLines(text, symbol)) },
    ]);
    const kinds = Object.entries(changes);
    for (const [kind, change] of [...kinds, ...kinds].slice(made % kinds.length)) {
      const files: Files = new Map(
        commit.changes.flatMap((each) => (each.after ? [[each.path, read(each.after)] as const] : [])),
      );
      const answer = await change({ path, symbol, text, files, pick, strangers: others });
      const after = answer && (await positionOf(files, answer));
      if (after === undefined) continue;
      yield { commit: withFiles(commit, files), one: caseOf(chosen, kind, after) };
      made++;
      break;
    }
  }
}

/** A snapshot may lack large files. */
function tryExtract(id: string, repository: string): Commit | undefined {
  try {
    return extract({ before_commit: `${id}^`, after_commit: id }, repository);
  } catch {
    return undefined;
  }
}

type Placed = Pick<Subject, "path" | "symbol" | "text">;
type Survivor = Placed & { before: Placed; isUnique: boolean };

/** Those whose name is theirs alone in the commit's files, before and after, or that kept their very signature and place. */
async function survivingFunctions(
  { changes: files }: Commit,
  read: (blob?: string) => string,
): Promise<Survivor[]> {
  const side = async (which: "before" | "after"): Promise<Map<string, Placed[]>> => {
    const all: Placed[] = [];
    for (const { path, [which]: blob } of files) {
      const { text, symbols } = await outlineOf(path, read(blob));
      all.push(...symbols.filter(isCallable).map((symbol) => ({ path, text, symbol })));
    }
    return groupBy(all, ({ symbol }) => symbol.name);
  };
  const signature = ({ path, text, symbol }: Placed): string =>
    [path, symbol.container, text.slice(symbol.nameStart, symbol.bodyStart).replace(/\s/g, "")].join();
  const olds = await side("before");
  return [...(await side("after"))].flatMap(([name, namesakes]) => {
    const earlier =
      /^\w{3,}$/.test(name) && !/^(init|constructor|__\w+__)$/.test(name) ? (olds.get(name) ?? []) : [];
    const isUnique = earlier.length === 1 && namesakes.length === 1;
    return namesakes.flatMap((now) => {
      const [before, twin] = earlier.filter((old) => isUnique || signature(old) === signature(now));
      const isAlone = namesakes.every((other) => other === now || signature(other) !== signature(now));
      return before && !twin && isAlone ? { ...now, before, isUnique } : [];
    });
  });
}

/** A commit that does one of these by itself is taken as it is. */
function hardChangeOf(now: Survivor): string | undefined {
  const { before } = now;
  if (now.symbol.container !== before.symbol.container) return "moved by the commit";
  return now.path === before.path && codeOf(now).length * 2 < codeOf(before).length
    ? "emptied by the commit"
    : undefined;
}

function codeOf({ text, symbol }: Placed): string {
  return text.slice(symbol.start, symbol.end);
}

/** To a name that keeps some of its words, or to another function's, as an editor does it: with its callers. */
function rename({ symbol, files, pick, strangers }: Subject, path: string | undefined): Answer {
  const other = pick(strangers)?.name ?? "work";
  const name =
    pick([other, symbol.name.replace(/[A-Z]?[a-z]+$/, other), symbol.name.replace(/^[A-Z]?[a-z]+/, other)]) ??
    other;
  if (path === undefined || [...files.values()].some((text) => new RegExp(`\\b${name}\\b`).test(text)))
    return undefined;
  for (const [each, text] of files)
    files.set(each, text.replace(new RegExp(`\\b${symbol.name}\\b`, "g"), name));
  return { path, name };
}

/** Beside a function at the same depth in another file of the commit, or else alone in its containers in a new file. */
async function move(subject: Subject): Promise<string | undefined> {
  const { path, symbol, text, files, pick } = subject;
  const code = text.slice(...wholeLines(text, symbol));
  const indentOf = (all: string, { start }: Definition): number => start - all.lastIndexOf("\n", start);
  const target = pick(
    [...files.keys()].filter((other) => other !== path && extname(other) === extname(path)),
  );
  const there = files.get(target ?? "") ?? "";
  const peers = (await outlineOf(path, there)).symbols.filter(
    (each) => isCallable(each) && indentOf(there, each) === indentOf(text, symbol),
  );
  const peer = pick(peers);
  replace(subject, "");
  if (target !== undefined && peer) {
    const [, at] = wholeLines(there, peer);
    files.set(target, `${there.slice(0, at)}\n${code}${there.slice(at)}`);
    return target;
  }
  let wrapped = code;
  for (let around = symbol.parent; around; around = around.parent) {
    const opening = text.slice(
      wholeLines(text, around)[0],
      around.bodyStart + Number(text[around.bodyStart] === "{"),
    );
    const closing = text[around.bodyStart] === "{" ? "}" : path.endsWith(".rb") ? "end" : "";
    wrapped = `${opening.replace(around.name, `${around.name}Support`).trimEnd()}\n${wrapped}${closing}\n`;
  }
  const fresh = `${dirname(path)}/support/more_${basename(path)}`;
  files.set(fresh, (/^(<\?php|package \w+$)/m.exec(text)?.[0] ?? "") + `\n${wrapped}`);
  return fresh;
}

function replace({ path, symbol, text, files }: Subject, code: string): null {
  const [start, end] = wholeLines(text, symbol);
  files.set(path, text.slice(0, start) + code + text.slice(end));
  return null;
}

/** With the comment above it. */
function wholeLines(text: string, { start, end }: Definition): [number, number] {
  const above = text
    .slice(0, text.lastIndexOf("\n", start) + 1)
    .split("\n")
    .slice(0, -1);
  while (/^\s*(\/\/|\/?\*|# )/.test(above.at(-1) ?? "")) above.pop();
  return [above.reduce((sum, line) => sum + line.length + 1, 0), `${text}\n`.indexOf("\n", end - 1) + 1];
}

async function positionOf(
  files: Files,
  { path, name }: { path: string; name: string },
): Promise<Case["after"] | undefined> {
  const [found, ...others] = (await outlineOf(path, files.get(path) ?? "")).symbols.filter(
    (symbol) => symbol.name === name,
  );
  return found && others.length === 0 ? { path, name, line: found.line } : undefined;
}

function withFiles({ changes: real, blobs }: Commit, files: Files): Commit {
  const before = new Map(real.map((each) => [each.path, each.before]));
  const commit: Commit = { changes: [], blobs: { ...blobs } };
  for (const path of new Set([...before.keys(), ...files.keys()])) {
    const text = files.get(path);
    const after = text === undefined ? undefined : blobId(text);
    if (after) commit.blobs[after] = Buffer.from(text ?? "").toString("base64");
    commit.changes.push({ path, before: before.get(path), after });
  }
  return commit;
}
