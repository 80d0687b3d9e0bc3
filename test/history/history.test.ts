import fc from "fast-check";
import { expect, test } from "vitest";
import { History } from "../../server/history/history.ts";
import { commonAncestor, isOnTimeline, timelineOf } from "../../server/history/lineage.ts";
import { findTarget } from "../../server/history/lookup.ts";
import { objectsNamedBy } from "../../server/history/object-fields.ts";
import { repairAndApply } from "../../server/history/repair.ts";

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
  for (const record of records) repairAndApply(history, record);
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

/** Folds records as they are. They are frozen, so changing one throws. */
function foldAsIs(records) {
  const history = new History();
  for (const record of records) history.apply(Object.freeze(record));
  return history;
}

/** A whole log, in which each step forks or starts a thread at some capture, or extends some thread. */
const wholeLogs = fc
  .array(fc.tuple(fc.constantFrom("capture", "message", "fork", "new"), fc.nat()), {
    maxLength: 30,
    size: "max",
  })
  .map((steps) => {
    const records = [thread("main"), capture("start", null, "main")];
    const threads = [{ id: "main", head: "start" }];
    const captures = ["start"];
    for (const [at, [step, pick]] of steps.entries()) {
      const id = `${step}-${at}`;
      if (step === "fork" || step === "new") {
        const base = captures[pick % captures.length];
        records.push({ ...thread(id, base), root: step === "new" ? base : null });
        threads.push({ id, head: base });
        continue;
      }
      const on = threads[pick % threads.length];
      records.push((step === "capture" ? capture : message)(id, on.head, on.id));
      on.head = id;
      if (step === "capture") captures.push(id);
    }
    return records;
  });

function lineage(history) {
  const byId = (items) => items.toSorted((a, b) => a.id.localeCompare(b.id));
  const captures = byId(history.captures);
  return {
    threads: byId(history.threads()).map((each) => ({
      ...each,
      timeline: timeline(history, each.id),
      holds: captures.map((one) => isOnTimeline(history, each, one)),
    })),
    ancestors: captures.map((one) => captures.map((other) => commonAncestor(history, one, other)?.id)),
  };
}

test("records that arrive in any order, and some twice, give the same tips and ancestors", () => {
  const arrivals = wholeLogs.chain((records) => {
    const twice = [...records, ...structuredClone(records.filter((_, at) => at % 3 === 0))];
    return fc.tuple(fc.constant(records), fc.shuffledSubarray(twice, { minLength: twice.length }));
  });
  fc.assert(
    fc.property(arrivals, ([records, shuffled]) => {
      const history = new History();
      for (const record of shuffled) {
        history.apply(Object.freeze(record));
        // An answer given while there is still a gap must not stick.
        lineage(history);
      }
      expect(lineage(history)).toEqual(lineage(foldAsIs(records)));
    }),
    { seed: 2, numRuns: 100 },
  );
});

test("an event beyond a gap keeps its parent, and is the tip only once the gap is filled", () => {
  const history = foldAsIs([thread("main"), capture("a", null, "main"), capture("c", "b", "main")]);
  expect([history.thread("main").tip, history.event("c").parent]).toEqual(["a", "b"]);
  history.apply(capture("b", "a", "main"));
  expect(timeline(history, "main")).toEqual(["a", "b", "c"]);
});

test("a thread is whole without what lies above its root, and no thread is invented for that", () => {
  const history = foldAsIs([
    { type: "status", thread: "shared", time: 1, author, status: "abandoned", reason: "Too slow." },
    capture("root", "unsent", "earlier"),
    { ...thread("shared", "root"), root: "root" },
    capture("work", "root", "shared"),
  ]);
  expect(history.threads()).toMatchObject([{ id: "shared", tip: "work", reason: "Too slow." }]);
  expect(timeline(history, "shared")).toEqual(["root", "work"]);
});

test("of two events with one parent the later is the tip, as when a carry passes over messages", () => {
  const history = foldAsIs([...log, message("m2", "c3", "main"), capture("carry", "c3", "main")]);
  expect(timeline(history, "main").slice(-2)).toEqual(["c3", "carry"]);
});

test("parent links that form a loop are cut, and a long line can arrive backwards", () => {
  const loop = [
    capture("a", "c", null),
    capture("b", "a", null),
    capture("c", "b", null),
    capture("d", "d", null),
  ];
  expect(foldAsIs(loop).captures.map(({ id }) => id)).toEqual(["a", "b"]);
  const line = Array.from({ length: 20_000 }, (_, at) => capture(`${at + 1}`, at ? `${at}` : null, "main"));
  expect(foldAsIs([thread("main"), ...line.reverse()]).thread("main").tip).toBe("20000");
});

test("repair changes nothing in a whole log, and no record of a damaged one", () => {
  fc.assert(
    fc.property(wholeLogs, fc.nat(), (records, lost) => {
      expect(lineage(fold(records))).toEqual(lineage(foldAsIs(records)));
      const survivors = records.toSpliced(lost % records.length, 1);
      expect(() => fold(survivors.map(Object.freeze))).not.toThrow();
    }),
    { seed: 3, numRuns: 100 },
  );
});

test("a thread's own record replaces the placeholder for it, as when an unfinished fork is finished", () => {
  const history = fold([log[0], log[1], message("m", "c10", "fork"), thread("fork", "c10")]);
  expect(history.threads().map(({ name }) => name)).toEqual(["main", "fork"]);
});

test("every object that a record or its blob names is listed, and after a purge its replacement", async () => {
  const blobs = {
    index: {
      documents: [
        { path: "a.md", text: "kept" },
        { path: "b.md", text: "secret" },
      ],
    },
    index2: { documents: [{ path: "a.md", text: "kept" }] },
  };
  const read = async (id) => (id in blobs ? Buffer.from(JSON.stringify(blobs[id])) : undefined);
  const named = async () =>
    (await objectsNamedBy(history.objectHolders(), read)).map(({ id }) => id).join(" ");
  const history = fold([
    thread("main"),
    capture("c", null, "main"),
    message("m", "c", "main"),
    { type: "check", capture: "c", output: "output" },
    { type: "knowledge", id: "k1", index: "lost" },
    { type: "knowledge", id: "k2", index: "index" },
    { type: "position", thread: "main", capture: "c", arrivedWith: "arrived" },
    {
      type: "intent",
      from: { tree: "from", manifest: "modes" },
      to: { tree: "to", manifest: null },
      effects: [{ ...message("next", "m", "main"), body: "pending" }],
    },
  ]);
  expect(await named()).toBe("t b output pending from modes to arrived lost index kept secret");

  history.apply({ type: "settled" });
  const replacements = { t: "t2", c: "manifest", b: "b2", output: "output2", index: "index2" };
  history.apply({ type: "purge", time: 0, replacements });
  expect(await named()).toBe("t2 manifest b2 output2 lost index2 kept");
});
