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
