import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import {
  hasHooks,
  settingsOf,
  withHooks,
  withoutHooks,
} from "../../server/operations/agents/hook-entries.ts";
import { unixTest } from "../support/platform.ts";
import { bin, failure, project } from "../support/project.ts";
import { playing } from "./events.ts";

const settings = settingsOf("claude", "/data/forkpoint/hooks/forkpoint-hook", {});
const theirs = '{ "hooks": [{ "type": "command", "command": "say done" }] }';

test("connecting only adds characters, and disconnecting gives back the very text", () => {
  const gap = fc.constantFrom("", " ", "\n  ", "\r\n\t", " // note, with a comma\n", " /* ] */ ");
  const listed = (open: string, close: string, members: fc.Arbitrary<string[]>) =>
    fc
      .tuple(members, gap, gap, gap, fc.constantFrom("", ","))
      .map(([items, a, b, c, comma]) => open + a + items.join(`,${b}`) + comma + c + close);
  const list = listed("[", "]", fc.array(fc.constant(theirs), { minLength: 1, maxLength: 2 }));
  const events = fc.tuple(list, fc.subarray(["Stop", "PreToolUse", "PostToolUse"], { minLength: 1 }));
  const hooks = listed(
    "{",
    "}",
    events.map(([value, names]) => names.map((name) => `"${name}": ${value}`)),
  );
  const members = hooks.chain((value) =>
    fc.shuffledSubarray([`"hooks": ${value}`, '"url": "http://x/é"', '"n": 1.0'], { minLength: 1 }),
  );
  const file = fc
    .tuple(fc.constantFrom("", "\ufeff"), listed("{", "}", members), gap)
    .map((parts) => parts.join(""));
  fc.assert(
    fc.property(file, (text) => {
      const connected = withHooks(text, settings);
      expect(hasHooks(connected, settings)).toBe(true);
      expect(withHooks(connected, settings)).toBe(connected);
      expect(withoutHooks(connected, settings)).toBe(text);
    }),
    { seed: 7, numRuns: 500 },
  );
});

test("hooks are written in the file's own style, and replace those of a launcher that moved", () => {
  const text = `{\r\n\t"model": "x",\r\n\t"hooks": {\r\n\t\t"Stop": [${theirs}] // mine\r\n\t}\r\n}\r\n`;
  const moved = withHooks(text, settingsOf("claude", "/old place/forkpoint-hook", {}));
  const connected = withHooks(moved, settings);
  expect(connected).toBe(withHooks(text, settings));
  expect(connected).toContain(`], // mine\r\n\t\t"UserPromptSubmit": [\r\n\t\t\t{\r\n\t\t\t\t"hooks": [`);
  expect(parse(connected).hooks.Stop).toEqual([JSON.parse(theirs), settings.entry]);
});

unixTest("the change is shown first, and a linked, private file with a BOM stays one", async () => {
  const p = await project();
  const [file, real] = [join(p.env.HOME, ".claude/settings.json"), join(p.base, "dotfiles.json")];
  const original = Buffer.from('\ufeff{\n  "name": "café"\n}\n');
  fs.mkdirSync(dirname(file));
  fs.writeFileSync(real, original, { mode: 0o640 });
  fs.symlinkSync(real, file);

  expect((await p.cli("connect", "claude")).stdout).toMatch(
    /^\+ +"UserPromptSubmit"[^]*Nothing is written yet/m,
  );
  expect(fs.readFileSync(real)).toEqual(original);
  expect(await p.ok.connectAgent({ agent: "claude", yes: true })).toMatchObject({
    written: true,
    connected: true,
  });
  expect((await p.ok.agents()).filter(({ connected }) => connected)).toMatchObject([
    { agent: "claude", file },
  ]);
  await p.ok.disconnectAgent({ agent: "claude", yes: true });
  expect(fs.readFileSync(real)).toEqual(original);
  expect([fs.lstatSync(file).isSymbolicLink(), fs.statSync(real).mode & 0o777]).toEqual([true, 0o640]);

  fs.writeFileSync(real, "{}\n");
  await p.ok.connectAgent({ agent: "claude", yes: true });
  await p.ok.disconnectAgent({ agent: "claude", yes: true });
  expect(fs.readFileSync(file, "utf8")).toBe("{}\n");

  const notUtf8 = [Buffer.from("\ufeff{}", "utf16le"), Buffer.from('{"name": "café"}', "latin1")];
  for (const broken of ['{"a": 1', "[]", '{"hooks": {"Stop": {}}}', ...notUtf8]) {
    fs.writeFileSync(real, broken);
    const error = await failure(p.workspace.connectAgent({ agent: "claude", yes: true }));
    expect(error).toMatchObject({
      code: "invalid_argument",
      message: expect.stringContaining("left as it is"),
    });
    expect(fs.readFileSync(real)).toEqual(Buffer.from(broken));
  }
});

unixTest("hooks go on working once the installation that made them is gone", async () => {
  const p = await project({ "a.txt": "a" });
  const env = { ...p.env, FORKPOINT_HOME: join(p.base, "it's a $home") };
  const installed = join(p.base, "extension-0.1.0");
  fs.cpSync(dirname(bin), installed, { recursive: true });
  const cli = (entry: string, ...args: string[]) =>
    JSON.parse(
      execFileSync(process.execPath, [entry, ...args, "--json"], { cwd: p.root, env, encoding: "utf8" }),
    ).value;
  try {
    const { file } = cli(join(installed, "forkpoint.cjs"), "connect", "cursor", "--yes");
    cli(bin, "host", "stop");
    fs.rmSync(installed, { recursive: true });

    const { version, hooks } = JSON.parse(fs.readFileSync(file, "utf8"));
    const input = JSON.stringify(playing(p, "cursor").events().prompt("Hello"));
    const printed = execFileSync("/bin/sh", ["-c", hooks.beforeSubmitPrompt[0].command], {
      env: {},
      input,
    });
    expect([version, JSON.parse(String(printed))]).toEqual([1, { continue: true }]);
    expect(cli(bin, "status").thread).toBe("cursor-1");
    cli(bin, "disconnect", "cursor", "--yes");
    expect(fs.existsSync(file)).toBe(false);
  } finally {
    cli(bin, "host", "stop");
  }
});
