/** Swift's grammar is published only as C. Its declarations start with a keyword and nest by braces, which is enough here. */
import { blockNaming } from "./blocks.ts";
import { blank, type Declared, type Scanned, slashComment } from "./language.ts";

export const swift: Scanned = {
  family: "swift",
  files: /\.swift$/,
  interpreter: /\bswift\b/,
  comment: slashComment,
  scan,
};

const NOT_CODE = new RegExp(
  `${slashComment.source}|(#*)"""[^]*?"""\\1|(#+)".*?"\\2|"(?:\\\\\\([^()\\n]*\\)|\\\\.|[^"\\\\\\n])*"`,
  "g",
);
const MODIFIERS = String.raw`(?:@\w+(?:\([^\n{]*\))?\s+|(?:open|public|package|internal|(?:file)?private|static|class|final|override|required|convenience|(?:non)?mutating|nonisolated|indirect|lazy|dynamic)(?:\(\w+\))? +)*`;
const DECLARATION = new RegExp(
  String.raw`(?<=(?:^|[{;])[ \t]*)(?=\S)(${MODIFIERS})(?:(func|class|struct|enum|actor|protocol|extension|typealias|var|let) +\x60?([\p{L}\p{N}_.]+|[^\s(\w]+)|(init|deinit|subscript)\b|([\w.]+)\((" *")[^\n{]*\) *(?=\{))`,
  "dgmu",
);
/** A line that goes on with the declaration above it. */
const CONTINUES = /\s*(\{|->|[:,.=?]|(where|throws|rethrows|async)\b)/y;

function scan(text: string): Declared[] {
  const code = text.replace(NOT_CODE, (part) =>
    part.startsWith("/") ? blank(part) : `"${blank(part.slice(2))}"`,
  );
  const closers = bracketsOf(code);
  return Array.from(code.matchAll(DECLARATION)).flatMap((match): Declared | [] => {
    const [all, modifiers = "", keyword, , , callee] = match;
    const [nameStart = 0, nameEnd = 0] = match.indices?.[3] ?? match.indices?.[4] ?? match.indices?.[6] ?? [];
    const place = {
      name: text.slice(nameStart, nameEnd),
      start: match.index,
      nameStart,
      ...extentFrom(code, closers, match.index + all.length),
    };
    if (callee !== undefined) {
      const naming = blockNaming(callee, place.name, true);
      return naming ? { ...place, ...naming, name: naming.spelling ?? "" } : [];
    }
    if (keyword !== "var" && keyword !== "let") return { ...place, kind: kindOf(keyword) };
    if (code[place.bodyStart] === "{") return { ...place, kind: "function", isLocal: true };
    return /\bstatic\b/.test(modifiers) || (code[match.index - 1] ?? "\n") === "\n"
      ? { ...place, kind: "constant" }
      : [];
  });
}

function kindOf(keyword: string | undefined): Declared["kind"] {
  if (keyword === undefined || keyword === "func") return "function";
  return keyword === "protocol" || keyword === "typealias" ? "type" : "class";
}

/** For each opening bracket, the offset of its closing one. */
function bracketsOf(code: string): Map<number, number> {
  const [closers, open] = [new Map<number, number>(), [] as number[]];
  for (const { 0: bracket, index } of code.matchAll(/[()[\]{}]/g)) {
    if ("([{".includes(bracket)) open.push(index);
    else closers.set(open.pop() ?? -1, index);
  }
  return closers;
}

function extentFrom(
  code: string,
  closers: Map<number, number>,
  from: number,
): Pick<Declared, "bodyStart" | "end"> {
  let value: number | undefined;
  let at = from;
  for (; at < code.length && !"};".includes(code[at] ?? ""); at++) {
    if (code[at] === "=") value ??= at;
    if (code[at] === "{" && value === undefined)
      return { bodyStart: at, end: (closers.get(at) ?? code.length - 1) + 1 };
    CONTINUES.lastIndex = at;
    if (code[at] === "\n" && !CONTINUES.test(code)) break;
    at = closers.get(at) ?? at;
  }
  const end = from + code.slice(from, at).trimEnd().length;
  return { bodyStart: value ?? end, end };
}
