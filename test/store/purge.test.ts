import fs from "node:fs";
import { expect, test } from "vitest";
import { Quotes } from "../../server/files/quotes.ts";
import { noise } from "../support/disk.ts";
import { call, write } from "../support/model.ts";
import { withModel } from "../support/model-project.ts";
import { unixTest } from "../support/platform.ts";
import { failure, project } from "../support/project.ts";
import { everythingIn, expectSound, expectToRestore, storeGit, storeOf } from "../support/store.ts";

const secret = "sk-live-4f9a1c77e02b";

test("a purge needs confirming, erases every version, and leaves ids and the live file alone", async () => {
  const p = await project({ "a.txt": "one" });
  const before = (await p.ok.capture()).id;
  const first = await p.change({ "config/key.env": `KEY=${secret}-1\n`, "a.txt": "two" });
  await p.ok.storage({ repack: true });
  await p.ok.fork({ name: "side" });
  const second = await p.change({ "config/key.env": `KEY=${secret}-2\n`, "a.txt": "three" });
  const { directory, repository } = await storeOf(p);
  storeGit(repository, ["gc", "--quiet"]);

  expect((await failure(p.workspace.purge({ path: "config/other", yes: true }))).code).toBe("not_found");
  expect(await failure(p.workspace.purge({ path: "config/key.env" }))).toMatchObject({
    code: "confirmation_required",
    message: expect.stringContaining("from 2 captures"),
  });
  expect(everythingIn(directory)).toContain(secret);

  expect((await p.cli("purge", "config/key.env", "--yes")).stdout).toBe(
    "Erased config/key.env from 2 captures and 0 messages.\n" +
      "It is still in the folder, and stays out of captures until you `forkpoint release` it.\n" +
      "A purge cannot reach backups. If this is a key, revoke it.\n",
  );
  const live = { "config/key.env": `KEY=${secret}-2\n` };
  const captures = new Map([
    [before, { "a.txt": "one", ...live }],
    [first, { "a.txt": "two", ...live }],
    [second, { "a.txt": "three", ...live }],
  ]);
  await expectToRestore(p, captures);
  await p.stopHost();
  await expectToRestore(p, captures);
  await p.change({ "a.txt": "four" });
  expect(everythingIn(directory)).not.toContain(secret);
  await expectSound(p);
  expect(JSON.stringify(await p.ok.operationLog())).toContain("purge config/key.env");

  // Released, it is captured again, and the captures that it was purged from still do not delete it.
  await p.ok.release({ path: "config/key.env" });
  await p.ok.capture();
  await expectToRestore(p, new Map([[first, { "a.txt": "two", ...live }]]));
});

test("purging a folder gives its room back, and names the copies that stay", async () => {
  const p = await project({ "data/big.bin": noise(1, 2_000_000), "data/key": secret, "copy of key": secret });
  await p.ok.capture();
  p.remove("data");
  await p.ok.capture();
  const { bytes, largest } = await p.ok.storage();
  expect(largest[0]).toEqual({ path: "data/big.bin", versions: 1, bytes: expect.closeTo(2_000_000, -4) });

  expect(await p.ok.purge({ path: "data", yes: true })).toEqual({
    path: "data",
    captures: 1,
    messages: 0,
    protected: false,
    live: [],
    copies: ["copy of key"],
    remaining: [expect.stringContaining("cannot reach")],
  });
  expect((await p.ok.storage()).bytes).toBeLessThan(bytes / 10);
  await expectSound(p);
});

test("a purge lists an earlier name, a file with the same key, and what people typed", async () => {
  const lines = ["user=admin", "host=db.invalid", "pin=7731"];
  const p = await project({ "creds.txt": lines.join("\n"), "other.txt": "host=db.invalid\nb\nc\nd\n" });
  await p.ok.capture();
  p.remove("creds.txt");
  await p.change(
    { "secrets.txt": [...lines, secret].join("\n"), "deploy.sh": `a\nb\ncurl -u ${secret}` },
    `rotate ${secret}`,
  );
  const { message } = await failure(p.workspace.purge({ path: "secrets.txt" }));
  expect(message).toContain("stays captured as creds.txt, deploy.sh.");
  expect(await p.ok.purge({ path: "secrets.txt", yes: true })).toMatchObject({
    copies: ["creds.txt", "deploy.sh"],
    remaining: [expect.stringContaining("labels on main quote it"), expect.any(String)],
  });
});

unixTest("a purge erases what tools read and wrote, and the conversation goes on", async () => {
  const p = await withModel({ "a.txt": "an unrelated line" });
  const command = (text: string) => ({ calls: [call("run_command", { command: text })] });
  p.model.script(
    write("key.env", `KEY=${secret}\n`),
    { calls: [call("read_file", { path: "./key.env" }), call("read_file", { path: "a.txt" })] },
    command("echo PIN=7731 >> key.env"),
    command("grep -r KEY ."),
    `Your key is ${secret}.`,
  );
  await p.ok.run({ prompt: "Set up the key.", approve: true });
  await p.ok.fork({ name: "background", sandbox: "scratch" });
  p.model.script(command("cat key.env"), "Done.");
  await p.ok.run({ prompt: "Look.", thread: "background", approve: true });

  await p.ok.purge({ path: "key.env", yes: true });
  p.model.script("Fine.");
  await p.ok.run({ prompt: "Go on." });
  const sent = p.last().raw;
  expect(sent).toContain("an unrelated line");
  expect(sent).toContain("Your key is [purged]");
  for (const text of [sent, everythingIn((await storeOf(p)).directory)])
    expect(text).not.toMatch(/sk-live|PIN=7731/);
  await expectSound(p);
});

unixTest("a purge finds what was written through a link, or named with backslashes", async () => {
  const p = await withModel({ "config/key.env": "" });
  fs.symlinkSync("config/key.env", p.path("alias"));
  p.model.script(
    { calls: [call("read_file", { path: "alias" })] },
    write("alias", `KEY=${secret}\n`),
    { calls: [call("run_command", { command: "echo PIN=7731 'config\\key.env'" })] },
    "Done.",
  );
  await p.ok.run({ prompt: "Set up the key.", approve: true });
  expect(p.read("config/key.env")).toContain(secret);

  await p.ok.purge({ path: "config/key.env", yes: true });
  expect(everythingIn((await storeOf(p)).directory)).not.toMatch(/sk-live|PIN=7731/);
});

test.for([
  ["a line", "pass = correct horse\n", "a:pass = correct horse!", "a:[purged]!"],
  ["a token without its line", `KEY="${secret}"`, `It is ${secret}.`, "It is [purged]."],
  ["CRLF", "first long line\r\nsecond long line\r\n", "second long line\n", "[purged]\n"],
  ["UTF-16", Buffer.from("\ufeffpass = correct horse", "utf16le"), "pass = correct horse", "[purged]"],
  ["Latin-1", Buffer.from("clé = très secret", "latin1"), "clé = très secret", "[purged]"],
  ["Latin-1 as read", Buffer.from("clé = très secret", "latin1"), "cl\ufffd = tr\ufffds secret", "[purged]"],
  [
    "UTF-16 as cat prints it",
    Buffer.from("\ufeffpass=horse\r\n", "utf16le"),
    "p\0a\0s\0s\0=\0h\0o\0r\0s\0e\0",
    "[purged]\0",
  ],
  ["UTF-16 without a mark", Buffer.from(`KEY="${secret}"`, "utf16le"), `It is ${secret}.`, "It is [purged]."],
  ["a file that counts as binary", `a\x01b\x01${secret}\x01`, `It is ${secret}.`, "It is [purged]."],
  ["no short line", "}\nok\n------------", "} ok ------------", "} ok ------------"],
] as const)("quotes: %s", ([, file, text, expected]) => {
  const quotes = new Quotes();
  quotes.learn(Buffer.from(file));
  expect(quotes.strikeFrom(text)).toBe(expected);
});
