import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { eventOf } from "../../server/cli/hook/formats.ts";
import { printers } from "../../server/cli/print/index.ts";
import { operations } from "../../server/protocol/table.ts";
import { unixTest } from "../support/platform.ts";
import { bin, project, runCli } from "../support/project.ts";

/** Runs verbs and gives what a terminal would show, with ids numbered and times and paths fixed. */
function transcriptOf(p) {
  const seen = [];
  const numbered = (id) => String(seen.includes(id) ? seen.indexOf(id) + 1 : seen.push(id)).repeat(8);
  return async (...args) => {
    const { stdout, stderr } = await p.cli(...args);
    return (stdout + stderr)
      .replace(/\b[0-9a-f]{8}\b/g, numbered)
      .replace(/\d{4}-\d\d-\d\d \d\d:\d\d/g, "YYYY-MM-DD hh:mm");
  };
}

test("the verbs read well for people", async () => {
  const p = await project();
  const say = transcriptOf(p);
  const first = await p.change({ "a.txt": "one\n" }, "First");
  p.write({ "a.txt": "two\n", "b.txt": "new\n" });
  const shown = [await say("capture", "-m", "Second"), await say("fork", first, "--name", "other")];
  p.write({ "a.txt": "three\n" });
  shown.push(await say("goto", "main"), await say("diff", "main", "other", "-p"));
  await p.ok.drop({ thread: "other", reason: "too slow" });
  shown.push(await say("threads", "--all"), await say("graph"), await say("goto", "nowhere"));
  expect(shown.join("\n")).toMatchInlineSnapshot(`
    "Captured 11111111: 2 files changed.

    Forked other from 22222222.
    Changed 2 files:
      M a.txt
      D b.txt
    On other at 22222222.

    Your edits are captured as 33333333.
    Changed 2 files:
      M a.txt
      A b.txt
    On main at 11111111.

    M a.txt
    @@ -1,1 +1,1 @@
    -two
    +three
    D b.txt
    @@ -1,1 +0,0 @@
    -new

    * main      11111111  YYYY-MM-DD hh:mm             First
      └─ other  33333333  YYYY-MM-DD hh:mm  abandoned  too slow

    ○ 33333333 [other, abandoned] Your edits
    │ @ 11111111 [main] Second
    ├─╯
    ○ 22222222 First

    error: There is no thread or capture named "nowhere". (not_found)
    List them with \`forkpoint threads --all\` or \`forkpoint timeline\`.
    "
  `);
});

test("--json prints only the result, and the exit code tells errors from bad usage", async () => {
  const p = await project({ "a.txt": "one" });
  const outcomes = await Promise.all([
    p.cli("--json", "capture"),
    p.cli("goto", "nowhere", "--json"),
    p.cli("goto", "--json"),
    p.cli("fork", "--mode", "odd", "--json"),
  ]);
  expect(outcomes.map(({ code, stdout }) => [code, JSON.parse(stdout).error?.code])).toEqual([
    [0, undefined],
    [1, "not_found"],
    [2, "invalid_argument"],
    [2, "invalid_argument"],
  ]);
});

unixTest("without -C, the workspace is the nearest folder that has a store", async () => {
  const p = await project({ "deep/inside/a.txt": "one" });
  const { id } = await p.ok.capture();
  const { stdout } = await runCli(["status", "--json"], { cwd: p.path("deep/inside"), env: p.env });
  expect(JSON.parse(stdout).value).toMatchObject({ root: p.root, capture: id });

  // As after a goto that removed the shell's own folder.
  const script = 'rm -r ../inside && "$0" "$1" status --json';
  const homeless = execFileSync("bash", ["-c", script, process.execPath, bin], {
    cwd: p.path("deep/inside"),
    env: p.env,
  });
  expect(JSON.parse(homeless.toString()).value).toMatchObject({ root: p.root });
});

unixTest("labels and file names cannot steer the terminal, and colour obeys NO_COLOR", async () => {
  const p = await project();
  await p.change({ "evil\x1b[2J\n.txt": "x" }, "title\x1b]0;x\x07\x9b");
  const run = (env) => runCli(["show"], { cwd: p.root, env: { ...p.env, ...env } });
  const [coloured, bare] = await Promise.all([
    run({ FORCE_COLOR: "1" }),
    run({ FORCE_COLOR: "1", NO_COLOR: "1" }),
  ]);
  expect(coloured.stdout).toContain("\x1b[33m");
  expect(bare.stdout).not.toMatch(/[^\P{Cc}\n]/u);
  expect(bare.stdout).toContain(String.raw`A evil\u001b[2J\n.txt`);
});

test("the first line of a label or of a hook's command ends before its CRLF", async () => {
  const p = await project();
  await p.change({ "a.txt": "one" }, "Title\r\nMore");
  expect((await p.cli("timeline")).stdout).toMatch(/ Title\n/);
  const payload = { hook_event_name: "PostToolUse", session_id: "1", tool_input: { command: "dir\r\ncls" } };
  expect(eventOf("claude", payload).tool.subject).toBe("dir");
});

test("every verb is in --help --all, and has output for people", async () => {
  const { code, stdout } = await runCli(["--help", "--all"], {});
  expect(code).toBe(0);
  for (const [name, { cli }] of Object.entries(operations)) {
    if (!cli) continue;
    expect(stdout).toMatch(new RegExp(`^  ${cli.verb.split(" ")[0]} `, "m"));
    expect(printers, name).toHaveProperty(name);
  }
});

test("a missing or empty argument is named in plain words", async () => {
  const p = await project({ "a.txt": "one" });
  expect((await p.cli("why", "a.txt")).stderr).toContain("write PATH:LINE");
  expect((await p.cli("rename", "main", "")).stderr).toContain('"name". It is empty.');
});
