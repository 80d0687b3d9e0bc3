import { setImmediate } from "node:timers/promises";
import type { Parser, Tree } from "web-tree-sitter";
import { grammarFile, runtimeFile } from "./grammars.ts";

/**
 * The parser reports progress every hundred steps. Counting those reports, and not time, makes the same text
 * give the same symbols on any machine.
 */
const REPORTS_PER_SLICE = 500;
const MAX_SLICES = 100;

let runtime: Promise<typeof import("web-tree-sitter")> | undefined;
const parsers = new Map<string, Promise<Parser>>();
let queue: Promise<unknown> = Promise.resolve();

/** Hands `read` the syntax tree of a text. Undefined for a text that would take the parser too long. */
export function withTree<Value>(
  grammar: string,
  text: string,
  read: (tree: Tree) => Value,
): Promise<Value | undefined> {
  // A paused parser holds its text, so parses take turns.
  const result = queue.then(async () => {
    const tree = await parseInSlices(await parserFor(grammar), text);
    try {
      return tree && read(tree);
    } finally {
      tree?.delete();
    }
  });
  queue = result.catch(() => undefined);
  return result;
}

/** Pauses now and then, so that a large file does not hold up the host. */
async function parseInSlices(parser: Parser, text: string): Promise<Tree | undefined> {
  parser.reset();
  for (let slice = 0; slice < MAX_SLICES; slice++) {
    let reports = 0;
    const tree = parser.parse(text, null, { progressCallback: () => ++reports > REPORTS_PER_SLICE });
    if (tree) return tree;
    await setImmediate();
  }
  return undefined;
}

function parserFor(grammar: string): Promise<Parser> {
  const parser = parsers.get(grammar) ?? loadParser(grammar);
  parsers.set(grammar, parser);
  return parser;
}

async function loadParser(grammar: string): Promise<Parser> {
  runtime ??= loadRuntime();
  const { Language, Parser } = await runtime;
  return new Parser().setLanguage(await Language.load(grammarFile(grammar)));
}

async function loadRuntime(): Promise<typeof import("web-tree-sitter")> {
  const treeSitter = await import("web-tree-sitter");
  await treeSitter.Parser.init({ locateFile: runtimeFile });
  return treeSitter;
}
