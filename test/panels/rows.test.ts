import { expect, test } from "vitest";
import { noFilter, rowsOf } from "../../webview/graph/rows.ts";

const person = { type: "person" };
const agent = { type: "agent", name: "Codex" };
const captures = [
  { id: "start", parent: null, thread: "main", kind: "start", author: person },
  { id: "step1", parent: "start", thread: "main", kind: "step", author: agent, turn: "t" },
  { id: "step2", parent: "step1", thread: "main", kind: "step", author: agent, turn: "t" },
  {
    id: "login",
    parent: "step2",
    thread: "main",
    kind: "turn",
    author: agent,
    turn: "t",
    label: "Add a Login form",
  },
  { id: "jwt1", parent: "step1", thread: "jwt", kind: "manual", author: person },
  { id: "jwt2", parent: "jwt1", thread: "jwt", kind: "manual", author: person },
  { id: "keys1", parent: "jwt1", thread: "keys", kind: "manual", author: person },
];
const threads = [
  { id: "main", name: "main", status: "active", base: null, tip: "login", parent: null },
  {
    id: "jwt",
    name: "jwt",
    status: "abandoned",
    reason: "Cannot revoke",
    base: "step1",
    tip: "jwt2",
    parent: "main",
  },
  { id: "keys", name: "keys", status: "active", base: "jwt1", tip: "keys1", parent: "jwt" },
];

/** Each row as `id<parent`. */
function shown(filter: object, file?: string[]) {
  const source = { captures, threads, position: "login", file: file && { path: "a", captures: file } };
  const rows = rowsOf(source, { ...noFilter, ...filter });
  return rows.map(({ capture, parent }) => `${capture.id}<${rows[parent]?.capture.id ?? ""}`).join(" ");
}

test("steps fold into their turn, but for one that a fork left from", () => {
  expect(shown({})).toBe("start< step1<start login<step1 jwt1<step1 jwt2<jwt1 keys1<jwt1");
  expect(shown({ steps: true })).toContain("step2<step1 login<step2");
});

test("hiding abandoned threads keeps what a live one builds on", () => {
  expect(shown({ abandoned: false })).toBe("start< step1<start login<step1 jwt1<step1 keys1<jwt1");
});

test("what a live thread builds on is drawn as its line, and only the rest is left behind", () => {
  const rows = rowsOf({ captures, threads, position: "login" }, noFilter);
  expect(rows.map(({ line, isLeftBehind }) => (isLeftBehind ? `(${line})` : line)).join(" ")).toBe(
    "main main main keys (jwt) keys",
  );
});

test("a filter keeps the matches, each under its nearest matching ancestor", () => {
  expect(shown({ text: " FORM login " })).toBe("login<");
  expect(shown({ text: "revoke" })).toBe("jwt1< jwt2<jwt1");
  expect(shown({ text: "keys1" })).toBe("keys1<");
  expect(shown({ author: "You" })).toBe("start< jwt1<start jwt2<jwt1 keys1<jwt1");
  expect(shown({}, ["start", "step2"])).toBe("start< login<start");
  expect(shown({ author: "You" }, ["start", "step2"])).toBe("start<");
});
