import { expect, test } from "vitest";
import { temporaryPathFor } from "../../server/files/staging.ts";
import { withModel } from "../support/model-project.ts";

test("a turn that died with its host ends with a capture, and leaves no temporary file", async () => {
  const p = await withModel({ "a.txt": "one" });
  p.model.script({ text: "Working", hold: new Promise(() => {}) });
  const running = p.workspace.run({ prompt: "Change it" });
  await expect.poll(() => p.model.requests.length).toBe(1);
  p.write({ "a.txt": "two", [temporaryPathFor("b.txt")]: "half writ" });
  await p.killHost();
  expect(await running).toMatchObject({ ok: false, error: { code: "host_unavailable" } });

  expect(await p.ok.show()).toMatchObject({
    capture: { kind: "turn", label: "Change it", outcome: { status: "interrupted" } },
    files: [{ path: "a.txt" }],
    skipped: [],
  });
  expect(p.files()).toEqual({ "a.txt": "two" });
});

test("it ends on its own thread when git switched branches while no host ran", async () => {
  const p = await withModel({ "a.txt": "one" });
  p.git("init", "-b", "main");
  p.git("add", ".");
  p.git("commit", "-m", "One");
  p.git("switch", "-c", "other");
  p.write({ "a.txt": "other" });
  p.git("commit", "-am", "Other");
  p.git("switch", "main");
  p.model.script({ text: "Working", hold: new Promise(() => {}) });
  const running = p.workspace.run({ prompt: "Change it" });
  await expect.poll(() => p.model.requests.length).toBe(1);
  await p.killHost();
  await running;
  p.git("switch", "other");

  expect((await p.ok.status()).thread).toBe("other");
  expect((await p.ok.conversation({ target: "main" })).turns).toMatchObject([
    { outcome: { status: "interrupted" } },
  ]);
  expect(await p.captured("main", "a.txt")).toBe("one");
  expect((await p.ok.conversation()).turns).toEqual([]);
});
