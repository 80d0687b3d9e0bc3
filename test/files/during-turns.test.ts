import { randomBytes } from "node:crypto";
import { expect } from "vitest";
import { onDisk } from "../support/disk.ts";
import { call, write } from "../support/model.ts";
import { withModel } from "../support/model-project.ts";
import { linuxTest, unixTest } from "../support/platform.ts";

linuxTest(
  "what sed, mv and rm did in a turn that is cancelled is captured, and can be reversed",
  async () => {
    const p = await withModel({ edited: "old", "from/moved": "moved", removed: "removed" });
    const before = onDisk(p.root);
    const command = "sed -i s/old/new/ edited && mv from to && rm removed && sleep 600";
    p.model.script({ calls: [call("run_command", { command })] });
    const running = p.ok.run({ prompt: "Tidy up", approve: true });
    await expect.poll(() => p.exists("removed")).toBe(false);
    await p.ok.cancel();
    const { status, capture } = await running;
    expect(status).toBe("cancelled");

    const [start] = await p.ok.timeline();
    expect(await p.ok.goto({ target: start.id })).toMatchObject({ saved: null });
    expect(onDisk(p.root)).toEqual(before);
    await p.ok.goto({ target: capture });
    expect(p.files()).toEqual({ edited: "new", "to/moved": "moved" });
  },
);

unixTest("an agent's write waits for the first capture, so the original can be returned to", async () => {
  const bulk = Object.fromEntries(Array.from({ length: 150 }, (_, n) => [`bulk/${n}`, randomBytes(50_000)]));
  const p = await withModel({ ...bulk, "z/last": "original" });
  p.model.script(
    write("z/new", "agent"),
    { calls: [call("run_command", { command: "echo agent > z/last" })] },
    "Done.",
  );
  const [first] = await Promise.all([p.ok.capture(), p.ok.run({ prompt: "Write", approve: true })]);
  expect(p.read("z/last")).toBe("agent\n");

  await p.ok.goto({ target: first.id });
  expect(onDisk(p.path("z"))).toEqual({ last: "644 original" });
});
