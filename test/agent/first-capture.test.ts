import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect } from "vitest";
import { folderForTest } from "../support/disk.ts";
import { withAgents } from "../support/hosted.ts";
import { call, write } from "../support/model.ts";
import { withModel } from "../support/model-project.ts";
import { unixTest } from "../support/platform.ts";
import { failure } from "../support/project.ts";

const files = {
  ...Object.fromEntries(Array.from({ length: 2100 }, (_, n) => [`many/${n % 30}/${n}.txt`, `file ${n}\n`])),
  "AGENTS.md": "Use tabs.",
  "a.txt": "original\n",
};

/** A project whose first capture stands still in its copy from git, until it is let go on. */
async function withSlowCapture(open) {
  const bin = folderForTest();
  const git = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
  const wait = `touch '${bin}/waiting'; until [ -e '${bin}/go' ] || [ ! -d '${bin}' ]; do sleep 0.05; done`;
  const script = `#!/bin/sh\ncase "$*" in *--window=0*) ${wait};; esac\nexec '${git}' "$@"\n`;
  writeFileSync(join(bin, "git"), script, { mode: 0o755 });
  const p = await open(files, { env: { PATH: `${bin}${delimiter}${process.env.PATH}` } });
  for (const line of ["init -q", "add .", "commit -qm Start", "repack -adq"]) p.git(...line.split(" "));
  return {
    ...p,
    isWaiting: () => existsSync(join(bin, "waiting")),
    goOn: () => writeFileSync(join(bin, "go"), ""),
  };
}

unixTest("our own agent asks and reads during the first capture, and writes only after it", async () => {
  const p = await withSlowCapture(withModel);
  p.model.script(
    { text: "Reading.", calls: [call("read_file", { path: "a.txt" })] },
    write("a.txt", "agent\n"),
    "Done.",
  );
  const running = p.cli("run", "Change it");
  await expect.poll(() => p.model.requests.length).toBe(2);
  await expect.poll(p.isWaiting).toBe(true);
  expect(p.last().raw).toMatch(/Use tabs.*original/);
  expect(await p.ok.timeline()).toEqual([]);
  expect(p.read("a.txt")).toBe("original\n");

  p.goOn();
  expect(await running).toMatchObject({ code: 0, stdout: expect.stringMatching(/Reading\.[^]*Done\./) });
  const [turn] = (await p.ok.conversation()).turns;
  expect(turn).toMatchObject({ prompt: "Change it", changed: 1, outcome: { status: "completed" } });
  expect(turn.items.filter(({ kind }) => kind === "tool").map(({ name }) => name)).toEqual([
    "read_file",
    "write_file",
  ]);
  const { capture } = await p.ok.show({ target: turn.before });
  expect(capture).toMatchObject({ kind: "start", author: { type: "person" } });
  expect(capture.turn).toBeUndefined();
  await p.ok.goto({ target: turn.before });
  expect(p.read("a.txt")).toBe("original\n");
});

unixTest("an answer that is ready before the first capture is logged after it", async () => {
  const p = await withSlowCapture(withModel);
  const usage = { input: 10, cached: 0, output: 1 };
  p.model.script(
    { calls: [call("read_file", { path: "a.txt" })], usage },
    { text: "Early.", usage },
    "Later.",
  );
  const running = p.ok.run({ prompt: "Ask" });
  await expect.poll(() => p.model.requests.length).toBe(2);
  p.goOn();
  expect(await running).toMatchObject({
    status: "completed",
    text: "Early.",
    changes: [],
    usage: { input: 20, output: 2 },
  });
  await p.ok.run({ prompt: "Again" });
  expect(
    p
      .last()
      .messages.slice(-2)
      .map(({ content }) => content),
  ).toEqual(["Early.", "Again"]);
});

unixTest("a turn that is stopped during the first capture leaves nothing, and writes nothing", async () => {
  const p = await withSlowCapture(withModel);
  p.model.script(write("a.txt", "agent\n"), "Done.");
  const running = failure(p.workspace.run({ prompt: "Change it" }));
  await expect.poll(() => p.model.requests.length === 1 && p.isWaiting()).toBe(true);
  const stopping = p.ok.cancel();
  await expect.poll(async () => (await p.ok.status()).running).toEqual([]);
  await stopping;
  expect((await running).code).toBe("cancelled");
  expect(await p.ok.timeline()).toEqual([]);
  expect(p.read("a.txt")).toBe("original\n");

  p.goOn();
  expect((await p.ok.run({ prompt: "Again" })).text).toBe("Done.");
});

unixTest("a hosted agent's prompt waits for the first capture", async () => {
  const p = await withSlowCapture(withAgents);
  const running = p.run("Hello", { agent: "other" });
  await expect.poll(p.isWaiting).toBe(true);
  expect((await p.ok.status()).running).toEqual([]);
  p.goOn();
  expect((await running).status).toBe("completed");
});

unixTest("a prompt that is refused ends the first capture that it began", async () => {
  const p = await withSlowCapture(withModel);
  const images = [{ type: "image/png", base64: "AAAA" }];
  expect((await failure(p.workspace.run({ prompt: "Look", images }))).message).toContain("is damaged");
  expect(await p.ok.timeline()).toEqual([]);
  expect(await p.ok.cancel()).toEqual({ cancelled: false });
});
