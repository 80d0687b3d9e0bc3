import { expect, test } from "vitest";
import { failure, project } from "../support/project.ts";

test("going to an earlier capture is visiting, and edits made there hang from it", async () => {
  const p = await project();
  const first = await p.change({ "a.txt": "one" });
  const second = await p.change({ "a.txt": "two" });
  expect(await p.ok.goto({ target: first })).toMatchObject({ thread: "main", visiting: true, saved: null });

  p.write({ "a.txt": "while visiting" });
  const { saved } = await p.ok.goto({ target: "main" });
  expect(await p.ok.status()).toMatchObject({ capture: second, visiting: false });
  expect((await p.ok.forkPoints())[0].side).toMatchObject([{ id: saved, thread: null, parent: first }]);

  await p.ok.fork({ from: saved });
  expect(p.read("a.txt")).toBe("while visiting");
});

test("where threads share a tip, goto prefers the current one, then the one that made it", async () => {
  const p = await project();
  const shared = await p.change({ "a.txt": "one" });
  await p.ok.fork({ name: "idle" });
  expect((await p.ok.goto({ target: shared })).thread).toBe("idle");
  await p.ok.fork({ name: "busy" });
  await p.change({ "a.txt": "two" });
  expect(await p.ok.goto({ target: shared })).toMatchObject({ thread: "main", visiting: false });
});

test("going to the present capture takes back pending edits, which are kept", async () => {
  const p = await project();
  const first = await p.change({ "a.txt": "one" });
  p.write({ "a.txt": "pending" });
  const preview = await p.ok.previewGoto({ target: first });
  const arrival = await p.ok.goto({ target: first });
  expect(p.read("a.txt")).toBe("one");
  expect(preview).toMatchObject({ visiting: true, changes: arrival.changes, pending: [{ path: "a.txt" }] });
  expect((await p.ok.show({ target: "main" })).capture.id).toBe(arrival.saved);
});

test("a preview says what would happen and does none of it", async () => {
  const p = await project({ ".gitignore": "*.log\n" });
  const first = await p.change({ "a.txt": "one" });
  const second = await p.change({ "b.txt": "new" });
  p.write({ "a.txt": "pending" });
  expect(await p.ok.previewGoto({ target: first })).toMatchObject({
    pending: [{ path: "a.txt", status: "modified" }],
    changes: [
      { path: "a.txt", status: "modified" },
      { path: "b.txt", status: "deleted" },
    ],
  });
  expect(p.read("a.txt")).toBe("pending");
  expect((await p.ok.status()).capture).toBe(second);
});

test("chat only keeps today's files", async () => {
  const p = await project();
  const first = await p.change({ "a.txt": "one" });
  await p.change({ "a.txt": "two" });
  expect(await p.ok.fork({ from: first, chatOnly: true })).toMatchObject({ changes: [], visiting: false });
  expect(p.read("a.txt")).toBe("two");
  expect(await p.ok.timeline()).toMatchObject([{ id: first }, { kind: "carry", changed: 1 }]);
});

test("a path that lost its ignore rule by a goto is protected until it is released", async () => {
  const p = await project();
  const before = await p.change({ "a.txt": "one" });
  await p.change({ ".gitignore": "data/\n", "data/db": "rows" });
  await p.ok.goto({ target: before });
  expect((await p.ok.status()).protected).toEqual(["data"]);
  expect(await p.ok.capture()).toMatchObject({
    id: before,
    skipped: [{ path: "data", reason: "protected" }],
  });

  await p.ok.release({ path: "data/" });
  const { id } = await p.ok.capture();
  expect((await p.ok.diff({ from: before, to: id })).files).toEqual([{ path: "data/db", status: "added" }]);
});

test("a caller with no sandbox can look, and cannot move the folder", async () => {
  const p = await project();
  const first = await p.change({ "a.txt": "one" });
  await p.change({ "a.txt": "two" });
  const onlooker = await p.open({ sandboxes: [] });
  expect(await failure(onlooker.fork({ from: first }))).toMatchObject({ code: "sandbox_required" });
  expect(await failure(onlooker.goto({ target: first }))).toMatchObject({ code: "sandbox_required" });
  expect(await onlooker.threads()).toMatchObject({ ok: true, value: [{ name: "main" }] });
});

test("a window's unsaved text is saved first, and what the save overwrites is captured", async () => {
  const p = await project();
  const first = await p.change({ "a.txt": "one" });
  p.write({ "a.txt": "on disk" });
  const window = await p.open({
    respond: {
      unsavedFiles: () => ["a.txt"],
      saveFiles() {
        p.write({ "a.txt": "typed" });
        return [];
      },
    },
  });
  await window.status();
  await p.ok.goto({ target: first });
  const texts = [];
  for (const { id } of await p.ok.timeline()) texts.push(await p.captured(id, "a.txt"));
  expect(texts).toEqual(["one", "on disk", "typed"]);
});

test("a preview does not count a moved file as removed", async () => {
  const p = await project();
  const first = await p.change({ "old/a.txt": "one" });
  p.remove("old/a.txt");
  await p.change({ "new/a.txt": "one", "b.txt": "two" });
  expect((await p.ok.previewGoto({ target: first })).removed).toBe(1);
});

test("a file that an auto-save has emptied and not yet filled is not captured so", async () => {
  const p = await project();
  const first = await p.change({ "a.txt": "one" });
  const respond = {
    unsavedFiles() {
      p.write({ "a.txt": "" });
      return ["a.txt"];
    },
    saveFiles() {
      p.write({ "a.txt": "typed" });
      return [];
    },
  };
  await (await p.open({ respond })).status();
  const { saved } = await p.ok.goto({ target: first });
  expect((await p.ok.timeline()).map(({ id }) => id)).toEqual([first, saved]);
  expect(await p.captured(saved, "a.txt")).toBe("typed");
});

test("text that cannot be saved goes into a capture on the side, and its file is left alone", async () => {
  const p = await project();
  const first = await p.change({ "a.txt": "one", "b.txt": "one" });
  await p.change({ "a.txt": "two", "b.txt": "two" });
  const window = await p.open({
    respond: { unsavedFiles: () => ["a.txt"], saveFiles: () => [{ path: "a.txt", base64: btoa("typed") }] },
  });
  await window.status();
  expect((await p.ok.goto({ target: first })).kept).toEqual([{ path: "a.txt", reason: "unsaved" }]);
  expect(p.files()).toEqual({ "a.txt": "two", "b.txt": "one" });
  const [side] = (await p.ok.forkPoints())[1].side;
  expect(await p.captured(side.id, "a.txt")).toBe("typed");
});
