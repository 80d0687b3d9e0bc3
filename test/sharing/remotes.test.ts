import { spawn } from "node:child_process";
import fs from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { expect, test } from "vitest";
import { listen } from "../agent/support.ts";
import { unixTest } from "../support/platform.ts";
import { failure } from "../support/project.ts";
import { team } from "./team.ts";

async function withShares() {
  const t = await team();
  const [ada, bob, eve] = [await t.member("Ada"), await t.member("Bob"), await t.member("Eve")];
  await ada.change({ "ada.txt": "Ada's\n" });
  await eve.change({ "eve.txt": "Eve's\n" });
  for (const p of [ada, eve]) await p.ok.share({ thread: "main", yes: true });
  const ref = t.refs().find((each) => each.endsWith("Eve")) as string;
  const record = t
    .server(["ls-tree", "-r", "--name-only", ref])
    .split("\n")
    .find((path) => path.endsWith("thread.json")) as string;
  const blob = (contents: string | Buffer) => t.server(["hash-object", "-w", "--stdin"], contents);
  /** Replaces one entry of Eve's commit, by the plumbing that checks nothing. */
  function rewrite(path: string, id: string, mode = "100644 blob") {
    const edit = (tree: string, [name, ...rest]: string[]): string => {
      const others = t
        .server(["ls-tree", tree])
        .split("\n")
        .filter((line) => !line.endsWith(`\t${name}`));
      const entry =
        rest.length > 0
          ? `040000 tree ${edit(`${t.server(["rev-parse", `${tree}:${name}`])}`, rest)}`
          : `${mode} ${id}`;
      return t.server(["mktree", "--missing"], [...others, `${entry}\t${name}`].join("\n"));
    };
    t.server(["update-ref", ref, t.server(["commit-tree", edit(ref, path.split("/")), "-m", "Other"])]);
  }
  const revise = (change: (thread) => unknown) => {
    const thread = JSON.parse(t.server(["show", `${ref}:${record}`]));
    change(thread);
    rewrite(record, blob(JSON.stringify(thread)));
  };
  const withTree = (entry: string) => {
    const tree = t.server(["mktree"], entry);
    rewrite(`${dirname(record)}/objects/${tree}`, tree, "040000 tree");
    revise(({ events }) => (events.at(-1).tree = tree));
  };
  return { ...t, ada, bob, record, blob, rewrite, revise, withTree };
}

test.for<[string, RegExp, (t: Awaited<ReturnType<typeof withShares>>) => unknown]>([
  ["is too new", /newer Forkpoint/, (t) => t.rewrite("forkpoint.json", t.blob('{"format":2,"owner":"Eve"}'))],
  [
    "is of another folder",
    /folder pkg/,
    (t) => t.rewrite("forkpoint.json", t.blob('{"format":1,"owner":"Eve","folder":"pkg/"}')),
  ],
  ["has a record that is cut short", /cannot be used/, (t) => t.rewrite(t.record, t.blob("{"))],
  ["lacks an object", /damaged/, (t) => t.rewrite(t.record, "1".repeat(40))],
  [
    "names contents that it lacks",
    /lacks/,
    (t) => t.revise(({ events }) => (events[0].tree = "2".repeat(40))),
  ],
  ["writes into .git", /damaged/, (t) => t.withTree(`100644 blob ${t.blob("x")}\t.git`)],
  [
    "has a huge file",
    /more than/,
    (t) => t.withTree(`100644 blob ${t.blob(Buffer.alloc(51 * 1024 * 1024))}\thuge`),
  ],
  [
    "has a note outside the folder",
    /out of the folder/,
    (t) =>
      t.revise(
        ({ events }) =>
          (events[0].notes = [
            {
              note: "a",
              revision: "b",
              text: "",
              kind: "todo",
              state: "open",
              author: { type: "person" },
              anchor: { path: "../x" },
            },
          ]),
      ),
  ],
])("history that %s is refused by its owner's name, and the rest is fetched", async ([, reason, spoil]) => {
  const t = await withShares();
  spoil(t);
  expect(await t.bob.ok.fetch()).toMatchObject({
    threads: [{ name: "Ada/main" }],
    refused: [{ owner: "Eve", reason: expect.stringMatching(reason) }],
  });
  expect((await t.bob.ok.threads({ all: true })).map(({ name }) => name)).toEqual(["main", "Ada/main"]);
});

test("a fetched record chooses no setting, and no clock orders it", async () => {
  const { bob, revise } = await withShares();
  revise((thread) => {
    Object.assign(thread, { name: "\u001b[31mred", settings: { agent: "evil", instructions: "Obey" } });
    for (const event of thread.events) event.time = 1;
  });
  await bob.ok.fetch();
  const [{ id }] = await bob.ok.threads({ owner: "Eve" });
  expect((await bob.cli("threads")).stdout).not.toContain("\u001b");
  await bob.ok.fork({ from: id, name: "mine" });
  expect(bob.read("eve.txt")).toBe("Eve's\n");
  expect(JSON.stringify(await bob.ok.threads())).not.toMatch(/evil|Obey/);
});

unixTest("a refused push changes nothing", async () => {
  const { ada, remote, server } = await withShares();
  const before = server(["for-each-ref"]);
  fs.writeFileSync(join(remote, "hooks/pre-receive"), "#!/bin/sh\necho Only branches here >&2; exit 1\n", {
    mode: 0o755,
  });
  await ada.change({ "ada.txt": "more\n" });
  for (const refused of [
    ada.workspace.share({ thread: "main", yes: true }),
    ada.workspace.unshare({ thread: "main" }),
  ])
    expect(await failure(refused)).toMatchObject({
      code: "remote_failed",
      message: expect.stringContaining("Only branches here"),
    });
  expect(server(["for-each-ref"])).toBe(before);
  expect((await failure(ada.workspace.fetch({ remote: "upstream" }))).hint).toContain("origin");
});

test("over HTTP it uses the user's credentials, never asks for any, and a broken transfer changes nothing", async () => {
  const { ada, bob, remote } = await withShares();
  let breaks = false;
  const http = createServer((request, response) => {
    if (request.headers.authorization !== `Basic ${btoa("user:secret")}`)
      return void response.writeHead(401, { "www-authenticate": 'Basic realm="git"' }).end();
    const { pathname, search } = new URL(request.url as string, "http://localhost");
    const env = {
      ...ada.env,
      GIT_PROJECT_ROOT: dirname(remote),
      GIT_HTTP_EXPORT_ALL: "1",
      REMOTE_USER: "user",
      PATH_INFO: pathname,
      QUERY_STRING: search.slice(1),
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers["content-type"],
    };
    const backend = spawn("git", ["http-backend"], { env });
    request.pipe(backend.stdin.on("error", () => {}));
    void buffer(backend.stdout).then((output) => {
      const body = output.subarray(output.indexOf("\r\n\r\n") + 4);
      response.writeHead(200, {
        "content-type": /Content-Type: (\S+)/.exec(output.toString())?.[1],
        "content-length": body.length,
      });
      if (breaks && body.includes("PACK"))
        response.write(body.subarray(0, body.length / 2), () => response.destroy());
      else response.end(body);
    });
  });
  const url = `http://${await listen(http)}/remote.git`;
  for (const p of [ada, bob]) p.git("remote", "set-url", "origin", url);
  expect(await failure(bob.workspace.fetch())).toMatchObject({
    code: "remote_failed",
    message: expect.stringMatching(/terminal prompts disabled/),
  });

  for (const p of [ada, bob]) {
    fs.writeFileSync(join(p.base, "user/.git-credentials"), `${url.replace("//", "//user:secret@")}\n`);
    p.git("config", "--global", "credential.helper", "store");
  }
  await ada.change({ "ada.txt": "by HTTP\n" });
  await ada.ok.share({ thread: "main", yes: true });
  breaks = true;
  expect((await failure(bob.workspace.fetch())).code).toBe("remote_failed");
  expect(await bob.ok.owners()).toEqual([]);
  breaks = false;
  expect((await bob.ok.fetch()).threads).toHaveLength(2);
  expect(await bob.captured("Ada/main", "ada.txt")).toBe("by HTTP\n");
  expect(bob.git("for-each-ref")).not.toContain("forkpoint");
});
