import fc from "fast-check";
import { expect, test } from "vitest";
import { fingerprintsOf, strikeOut } from "../../server/store/fingerprints.ts";
import { playing } from "../agents/events.ts";
import { faultyProject } from "../faults/support.ts";
import { call, command, write } from "../support/model.ts";
import { withModel } from "../support/model-project.ts";
import { unixTest } from "../support/platform.ts";
import { failure, project, runCli } from "../support/project.ts";
import { everythingIn, expectSound, storeOf } from "../support/store.ts";

const secret = "hunter2-correct-horse";

async function expectErased(p) {
  const stored = everythingIn((await storeOf(p)).directory).replaceAll("\0", "");
  expect(stored.match(new RegExp(`.{0,60}${secret}.{0,60}`, "g"))).toBeNull();
}

unixTest("a text is erased from every part of history, and the threads go on", async () => {
  const p = await withModel({
    ".gitignore": ".env\nout/\n",
    ".env": secret,
    "wide.txt": Buffer.from(`\ufeffa ${secret}`, "utf16le"),
  });
  p.git("init", "-q");
  p.git("remote", "add", "origin", "../elsewhere");
  p.write({ "../doc.md": `Use ${secret}.` });
  await p.ok.addKnowledge({ path: p.path("../doc.md") });
  p.model.script({ ...write("a.txt", `key = ${secret}\n`), reasoning: secret }, `Stored ${secret}.`);
  const { capture } = await p.ok.run({ prompt: `Store ${secret}` });
  await p.ok.addNote({ path: "a.txt", text: `Holds ${secret}` });
  await p.ok.addApprovalRule({ kind: "command", pattern: `curl ${secret}` });
  await p.ok.fork({ name: `try-${secret}`, sandbox: "scratch", instructions: `Know ${secret}` });
  await p.results([command("mkdir out; cp a.txt out/copy; cat a.txt")], {
    thread: `try-${secret}`,
    approve: true,
  });
  await p.ok.check({ command: `echo ${secret}`, threads: [`try-${secret}`] });
  await playing(p, "claude").turn(`Is it ${secret}?`, {});
  await p.ok.goto({ target: "main" });
  await p.ok.drop({ thread: "claude-1", reason: secret });
  p.remove("wide.txt");
  await p.ok.storage({ repack: true });

  const asked = await failure(p.workspace.purge({ text: secret }));
  expect(asked.message).toMatch(/in \.env, a\.txt,[^]*provider[^]*Claude Code one[^]*remotes \(origin\)/);
  const { stdout } = await runCli(["purge", "--yes"], { cwd: p.root, env: p.env, input: `${secret}\n` });
  expect(stdout).toMatch(/^Erased the text[^]*while they do:\s+\.env\s+a\.txt/);
  expect(asked.message + stdout).not.toContain(secret);
  await expectErased(p);

  for (const restarted of [false, true]) {
    if (restarted) await p.stopHost();
    expect(await p.captured(capture, "a.txt")).toBe("key = [purged]\n");
    expect(await p.ok.notes()).toMatchObject([{ text: "Holds [purged]" }]);
    expect((await p.ok.threads()).map(({ name, title }) => [name, title])).toEqual(
      expect.arrayContaining([
        ["main", "Store [purged]"],
        [expect.stringMatching(/^try-\[purged\] \w+$/), "Go."],
      ]),
    );
  }
  // Nothing brings it back: not a prompt, a tool, a document or a capture of the live file.
  p.model.script({ calls: [call("read_file", { path: "a.txt" }), command("cat .env")] }, secret);
  await p.ok.run({ prompt: `Again ${secret}`, approve: true });
  expect(p.last().raw).not.toContain(secret);
  expect((await p.ok.capture()).skipped).toContainEqual({ path: "a.txt", reason: "purged_text" });
  expect((await p.ok.goto({ target: capture })).kept).toEqual([{ path: "a.txt", reason: "purged_text" }]);
  expect(p.read("a.txt")).toBe(`key = ${secret}\n`);
  await expectErased(p);
  await expectSound(p);
});

test("a file is captured again once it no longer holds the text, or is released", async () => {
  const p = await project(
    { "a.txt": secret, "b.txt": secret },
    { env: { FORKPOINT_AUTO_CAPTURE_SECONDS: "0.05" } },
  );
  await p.ok.capture();
  await p.ok.purge({ text: secret, yes: true });
  p.write({ "a.txt": "clean", "b.txt": `still ${secret}` });
  await expect
    .poll(async () => (await p.ok.recover({ limit: 1 }))[0]?.files)
    .toEqual([{ path: "a.txt", status: "modified" }]);
  await expectErased(p);
  await p.ok.release({ path: "b.txt" });
  expect(await p.captured(await p.change({}), "b.txt")).toBe(`still ${secret}`);
  p.write({ "a.txt": secret });
  expect((await p.ok.capture()).skipped).toEqual([{ path: "a.txt", reason: "purged_text" }]);
});

test("a text that is short, or comes with a path, is refused", async () => {
  const p = await project({ "a.txt": "one" });
  for (const params of [{ text: "one" }, { text: "purged" }, { text: secret, path: "a.txt" }, {}])
    expect((await failure(p.workspace.purge({ ...params, yes: true }))).code).toBe("invalid_argument");
});

test("a purge that is killed at any write has erased all of the text or none", {
  timeout: 180_000,
}, async () => {
  const p = await faultyProject({});
  for (let at = 1, crashed = true; crashed; at += 2) {
    const text = `secret-${at}-of-this-round`;
    const id = await p.change({ "a.txt": `a ${text}` }, text);
    await p.change({ "a.txt": "clean" });
    ({ crashed } = await p.withFault("crash", at, () => p.workspace.purge({ text, yes: true })));
    const { label } = (await p.ok.show({ target: id })).capture;
    const isKept = label === text;
    expect([label, await p.captured(id, "a.txt")]).toEqual(
      isKept ? [text, `a ${text}`] : ["[purged]", "a [purged]"],
    );
    expect(everythingIn((await storeOf(p)).directory).includes(text)).toBe(isKept);
    await expectSound(p);
  }
});

test("a purge that meets a full disk either fails and changes nothing, or succeeds and says what is left", async () => {
  const p = await faultyProject({});
  for (let at = 1, isWhole = false; !isWhole; at += 5) {
    const text = `secret-${at}-of-this-round`;
    const id = await p.change({ "a.txt": `a ${text}` });
    await p.change({ "a.txt": "clean" });
    const { result } = await p.withFault("full", at, () => p.workspace.purge({ text, yes: true }));
    isWhole = result.ok && !result.value.remaining.join().includes("still on the disk");
    await p.ok.repair();
    expect(await p.captured(id, "a.txt")).toBe(result.ok ? "a [purged]" : `a ${text}`);
    expect(everythingIn((await storeOf(p)).directory).includes(text)).toBe(!result.ok);
  }
});

test.for([
  ["Latin-1", "très secret", (text) => Buffer.from(text, "latin1")],
  ["UTF-16", "très secret", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["big-endian UTF-16", "très secret", (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
  ["escaped JSON", "très/secret", (text) => Buffer.from(text.replace("è", "\\u00e8").replace("/", "\\/"))],
  ["CRLF", "two\nlines", (text) => Buffer.from(text.replaceAll("\n", "\r\n"))],
  ["JSON", 'a "quoted\\ one', (text) => Buffer.from(JSON.stringify(text))],
] as const)("a text is found in a file saved as %s", ([, text, save]) => {
  expect(strikeOut(save(`<${text}>`), fingerprintsOf(text))).toEqual(save("<[purged]>"));
});

test("striking out by fingerprints is what replacing the text would do", () => {
  const letters = (minLength, maxLength) =>
    fc.string({ unit: fc.constantFrom("x", "y", "世"), minLength, maxLength, size: "max" });
  fc.assert(
    fc.property(letters(3, 5), letters(0, 300), (text, whole) => {
      expect(strikeOut(Buffer.from(whole), fingerprintsOf(text)).toString()).toBe(
        whole.replaceAll(text, "[purged]"),
      );
    }),
    { seed: 1, numRuns: 300 },
  );
});
