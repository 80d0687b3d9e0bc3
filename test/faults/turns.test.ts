import { expect, onTestFinished, test } from "vitest";
import { playing } from "../agents/events.ts";
import { call, command, startModel, write } from "../support/model.ts";
import { withModel } from "../support/model-project.ts";
import { unixTest } from "../support/platform.ts";
import { expectSound, everythingIn, storeOf } from "../support/store.ts";
import { faultyProject } from "./support.ts";

unixTest("a file saved while one command runs is captured before the next can destroy it", async () => {
  const p = await withModel({ "a.txt": "committed" });
  p.git("init", "-q");
  p.git("add", ".");
  p.git("commit", "-qm", "Begin");
  const waiting = command("touch ../started; until [ -e ../saved ]; do sleep 0.02; done");
  const running = p.results([waiting, command("git checkout -- .")], { approve: true });
  await expect.poll(() => p.exists("../started")).toBe(true);
  p.write({ "a.txt": "saved in between", "../saved": "" });
  await running;
  expect(p.read("a.txt")).toBe("committed");
  expect(everythingIn((await storeOf(p)).directory)).toContain("saved in between");
});

unixTest(
  "a scratch turn that is killed in a command holds the calls that had finished, and the model is told the truth",
  async () => {
    const p = await withModel({ "a.txt": "one" });
    await p.ok.fork({ name: "side", sandbox: "scratch" });
    const edit = call("edit_file", { path: "a.txt", old: "one", new: "two" });
    p.model.script({ calls: [...write("b.txt", "new").calls, edit, command("echo started; sleep 600")] });
    const listener = await p.open();
    let output = "";
    listener.on("turn", (event) => (output += event.type === "output" ? event.delta : ""));
    await listener.status();
    const running = p.workspace.run({ prompt: "Work.", thread: "side", approve: true });
    await expect.poll(() => output).toContain("started");
    await p.killHost();
    await running;

    expect([await p.captured("side", "a.txt"), await p.captured("side", "b.txt")]).toEqual(["two", "new"]);
    p.model.script("Done.");
    await p.ok.retry({ thread: "side" });
    expect(p.last().results.map((result) => result.includes("no result"))).toEqual([false, false, true]);
    expect(p.files()).toEqual({ "a.txt": "one" });
  },
);

unixTest.for(["workspace", "scratch"] as const)(
  "a turn in the %s sandbox that meets a full disk at any write ends once there is room, with its work as the agent's",
  { timeout: 180_000 },
  async (sandbox) => {
    const model = await startModel();
    onTestFinished(() => model.close());
    model.otherwise(({ messages, prompt }) =>
      messages.at(-1).role === "tool"
        ? "Done."
        : { calls: [call("read_file", { path: "a.txt" }), ...write("a.txt", prompt).calls] },
    );
    const p = await faultyProject({ "a.txt": "start" }, model.env);
    await p.ok.fork({ name: "side", sandbox });
    await p.ok.check({ command: "true", threads: ["side"] });
    let at = 1;
    for (let isDone = false; !isDone; at += 2) {
      const prompt = `version ${at}`;
      const { result } = await p.withFault("full", at, () => p.workspace.run({ prompt, thread: "side" }));
      isDone = result.ok;
      if (!result.ok) expect(result.error.message).toContain("no space left");
      expect((await p.ok.status()).running).toEqual([]);
      // What a failed write left unsynced would add to the next round's writes.
      await p.ok.capture({ label: prompt });

      const last = (await p.ok.conversation({ target: "side" })).turns.at(-1);
      if (last?.prompt !== prompt) continue;
      expect(last.outcome).toBeDefined();
      const isWritten = last.items.some((item) => item.name === "write_file" && item.status === "ok");
      expect((await p.captured("side", "a.txt")) === prompt).toBe(isWritten);
    }
    expect(at).toBeGreaterThan(30);
    const changing = (await p.ok.timeline({ thread: "side" })).slice(1).filter(({ changed }) => changed > 0);
    expect(new Set(changing.map(({ author }) => author.type))).toEqual(new Set(["agent"]));
    expect(model.rejected).toEqual([]);
    await p.stopHost();
    await expectSound(p);
  },
);

test("another agent's turn whose end meets a full disk ends once there is room, as that agent's", async () => {
  const p = await faultyProject({ "a.txt": "start" });
  await p.ok.capture();
  await playing(p, "claude").prompt("Change it");
  p.write({ "a.txt": "changed" });
  const end = { agent: "claude", phase: "end", conversation: "one", text: "Done." } as const;
  const { result } = await p.withFault("full", 1, () => p.workspace.agentEvent(end));
  expect(result).toMatchObject({ error: { code: "disk_full" } });
  expect(await p.ok.show()).toMatchObject({
    capture: { kind: "turn", author: { name: "Claude Code" }, outcome: { status: "completed" } },
    files: [{ path: "a.txt" }],
  });
});
