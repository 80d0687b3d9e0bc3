import fc from "fast-check";
import { expect, test } from "vitest";
import { History } from "../../server/history/history.ts";
import { commonAncestor, timelineOf } from "../../server/history/lineage.ts";
import { findTarget } from "../../server/history/lookup.ts";

const author = { type: "person" };
const thread = (id, base = null) => ({
  type: "thread",
  id,
  name: id,
  time: 0,
  author,
  base,
  root: null,
  parent: null,
  settings: {},
});
const capture = (id, parent, on) => ({
  type: "capture",
  kind: "manual",
  id,
  parent,
  thread: on,
  time: 0,
  author,
  tree: "t",
  manifest: null,
  changed: 0,
});
const message = (id, parent, on) => ({
  type: "message",
  kind: "prompt",
  id,
  parent,
  thread: on,
  turn: "t",
  time: 0,
  author,
  body: "b",
});

const log = [
  thread("main"),
  capture("c10", null, "main"),
  message("m1", "c10", "main"),
  capture("c11", "m1", "main"),
  thread("fork", "c10"),
  capture("c2", "c10", "fork"),
  capture("c3", "c11", "main"),
  { type: "position", thread: "main", capture: "c3" },
];

function fold(records) {
  const history = new History();
  for (const record of structuredClone(records)) history.apply(record);
  return history;
}

const timeline = (history, id) => timelineOf(history, history.thread(id)).map((event) => event.id);

test("threads interleave in the log and keep their own lines", () => {
  const history = fold(log);
  expect(timeline(history, "main")).toEqual(["c10", "m1", "c11", "c3"]);
  expect(timeline(history, "fork")).toEqual(["c10", "c2"]);
  expect(commonAncestor(history, history.capture("c3"), history.capture("c2"))?.id).toBe("c10");
});

test("a prefix must be unique, and a message is no fork point", () => {
  const history = fold(log);
  expect(findTarget(history, "c2")).toMatchObject({ capture: { id: "c2" } });
  expect(() => findTarget(history, "c1")).toThrow(expect.objectContaining({ code: "invalid_argument" }));
  expect(() => findTarget(history, "m1")).toThrow(expect.objectContaining({ code: "no_snapshot_boundary" }));
});

test("whichever records damage takes, every surviving event is on its thread's timeline", () => {
  fc.assert(
    fc.property(fc.subarray(log), (survivors) => {
      const history = fold(survivors);
      for (const event of survivors.filter((record) => "parent" in record && record.type !== "thread")) {
        expect(timeline(history, event.thread)).toContain(event.id);
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});
