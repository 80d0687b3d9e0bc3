import { execFileSync } from "node:child_process";
import { readdirSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { stopHost } from "../../server/client/attach.ts";
import { shortTemporary } from "../../server/sandbox/confinement/seatbelt.ts";
import { removeTree } from "../../server/store/remove-tree.ts";
import { looksSecret } from "../../server/sandbox/scratch/secret-files.ts";
import { command } from "../support/model.ts";
import { act, withModel } from "../support/model-project.ts";
import { isLinux, linuxTest, unixTest } from "../support/platform.ts";
import { project, succeeding } from "../support/project.ts";

const unconfined = { FORKPOINT_BWRAP: "/no/such/bwrap" };
const run = async (ok, line: string) => (await ok.check({ command: line, threads: ["main"] }))[0].output;

describe.runIf(isLinux).each([
  ["confined", {}],
  ["unconfined", unconfined],
])("%s, a sandbox", (_, env) => {
  test("has the ignored files that are no secrets, and a failed check names the rest", async () => {
    const p = await project(
      {
        ".gitignore": "generated/\nlocal/*\n.env\n*.bin\n",
        ".forkpointignore": "*.dump\n",
        "generated/token.js": "exports.token = next;",
        "generated/é x.json": "{}",
        "generated/users.dump": "rows",
        "generated/id.pem": "made-up",
        "local/app.yml": "port: 1\n",
        "local/db.yml": "password: made-up-word\n",
        ".env": "A=1",
        "big.bin": "",
      },
      { env },
    );
    truncateSync(p.path("big.bin"), 300 * 1024 * 1024);
    const list = "find generated local .env -type f 2>/dev/null | sort; echo > generated/token.js";
    const output = await run(p.ok, `${list}; false`);
    expect(output.split("\n").slice(0, -1)).toEqual([
      "generated/token.js",
      "generated/é x.json",
      "local/app.yml",
    ]);
    for (const withheld of [
      ".env (may hold secrets)",
      "generated/id.pem",
      "local/db.yml",
      "users.dump (in .forkpointignore)",
      "big.bin (too large)",
    ])
      expect(output).toContain(withheld);
    expect(p.read("generated/token.js")).toBe("exports.token = next;");

    const lending = succeeding(await p.open({ env: { FORKPOINT_LEND: ".env, *.dump" } }));
    p.write({ "generated/token.js": "newer" });
    expect(await run(lending, "cat .env generated/users.dump generated/token.js")).toBe("A=1rowsnewer");
  });

  test("does not count what it was lent as a fork's work", async () => {
    const p = await withModel({ ".gitignore": "generated\nout\n", "generated/a": "a" }, { env });
    await p.ok.fork({ name: "side", sandbox: "scratch" });
    await act(p, "side", [command("cp generated/a out; cp out b; echo out > .gitignore")], { approve: true });
    expect((await p.ok.diff({ from: "main", to: "side" })).files.map(({ path }) => path)).toEqual([
      ".gitignore",
      "b",
    ]);
    expect((await p.ok.sandboxes()).leftOut[0].paths.map(({ path }) => path)).toEqual(["out"]);
  });

  test.each(["", "../linked", "../linked/lib"])(
    "lets git read the repository of the folder %j",
    async (folder) => {
      const p = await project({ "a.txt": "a", "lib/a.txt": "a" }, { env });
      p.git("init", "-q");
      p.git("add", ".");
      p.git("commit", "-qm", "Start");
      p.git("remote", "add", "origin", "https://me:made-up@git.invalid/x");
      p.git("worktree", "add", "-q", "../linked");
      p.write({ [join(folder, "a.txt")]: "changed" });
      const ok = succeeding(await p.open({}, p.path(folder)));
      expect(await run(ok, "git log --format=%s; git remote get-url origin")).toBe(
        "Start\nhttps://git.invalid/x\n",
      );
      expect(await run(ok, "git status --short a.txt; git commit -qam Mine 2>&-; true")).toMatch(
        / a\.txt\n$/,
      );
      expect(p.git("log", "--all", "--format=%s")).toBe("Start\n");
    },
  );
});

linuxTest(
  "without confinement, checks share a copy of the dependencies until either side installs",
  async () => {
    const p = await project(
      { ".gitignore": "node_modules\n", "node_modules/.package-lock.json": "1" },
      { env: unconfined },
    );
    const count =
      "mkdir -p node_modules/.cache; echo >> node_modules/.cache/runs; wc -l < node_modules/.cache/runs";
    expect([await run(p.ok, count), await run(p.ok, count)]).toEqual(["1\n", "2\n"]);
    p.write({ "node_modules/.package-lock.json": "2" });
    expect(await run(p.ok, `${count}; mkdir node_modules/installed`)).toBe("1\n");
    expect(await run(p.ok, `${count}; ls node_modules`)).toBe("1\n");
  },
);

linuxTest.each(["py\n", ""])(
  "a virtual environment is the fork's own, whatever its name and path, with the ignore rules %j",
  async (rules) => {
    const p = await project({ ".gitignore": rules, "src/mine.py": "where = 'old'\n" });
    execFileSync("python3", ["-m", "venv", "--without-pip", p.path("py")]);
    const [version] = readdirSync(p.path("py/lib"));
    const script = "import sys, mine\nopen(sys.prefix + '/installed', 'w')\nprint(mine.where)\n";
    p.write({
      [`py/lib/${version}/site-packages/mine.pth`]: `${p.path("src")}\n`,
      "py/bin/tool": `#!${p.path("py/bin/python3")}\n${script}`,
    });
    execFileSync("chmod", ["+x", p.path("py/bin/tool")]);
    const env = { ...p.env, ...unconfined, FORKPOINT_HOME: join(p.base, "a home") };
    const ok = succeeding(await p.open({ env }));
    onTestFinished(async () => {
      await stopHost(p.root, env);
    });
    const { id } = await ok.capture();
    p.write({ "src/mine.py": "where = 'the folder'\n" });
    const [{ output }] = await ok.check({ command: "py/bin/tool; . py/bin/activate; tool", threads: [id] });
    expect(output).toBe("old\nold\n");
    expect(p.exists("py/installed")).toBe(false);
  },
);

unixTest("on macOS, TMPDIR is short enough for a socket, and mktemp uses it", async () => {
  const p = await project();
  const temporary = p.path("x".repeat(120));
  const { directory, env } = await shortTemporary(temporary, p.env);
  onTestFinished(() => removeTree(directory));
  expect(env.TMPDIR.length).toBeLessThan(30);
  execFileSync("sh", ["-c", "mktemp -d; mktemp -t named; mktemp here.XXXX"], { env, cwd: p.root });
  expect(readdirSync(temporary).map((name) => name.split(".")[0])).toEqual(["named", "tmp"]);
});

test.each([
  ["env.sh", "export AWS_SECRET_ACCESS_KEY=made-up-value"],
  ["local.sh", "DB_PASS=made-up-value"],
  ["app.ini", "SECRET_KEY = made-up-value"],
  ["application.yml", "secret_key_base: made-up-value"],
  ["prod.bak", "STRIPE_KEY=made-up-value"],
  ["wp-config.php", "define('DB_PASSWORD', 'made-up-value');"],
  ["keys.js", "export default { apiKey: 'made-up-value' };"],
])("%s looks secret by its contents", (name, contents) => {
  expect(looksSecret(name, Buffer.from(contents))).toBe(true);
});

describe.runIf(isLinux)("lending", () => {
  test("withholds a large file that holds purged text", async () => {
    const p = await project({
      ".gitignore": "dump\n",
      a: "made-up-text",
      dump: `made-up-text${"\n".repeat(2e6)}`,
    });
    await p.ok.capture();
    p.write({ a: "" });
    await p.ok.purge({ text: "made-up-text", yes: true });
    expect(await run(p.ok, "test -e dump")).toContain("dump (may hold secrets)");
  });

  test("gives a fork that has run what the user adds later, and bisect then judges afresh with the fork's installs", async () => {
    const p = await withModel({ ".gitignore": ".env\ninstalled\n", ".env": "A=1" });
    await p.ok.fork({ name: "side", sandbox: "scratch" });
    await act(p, "side", [command("touch installed a")]);
    await act(p, "side", [command("touch bug")]);
    const params = { command: "test -e .env -a -e installed -a ! -e bug", thread: "side" };
    expect((await p.ok.bisect(params)).outcome).toBe("start_fails");
    const lending = succeeding(await p.open({ env: { FORKPOINT_LEND: ".env" } }));
    expect((await lending.bisect(params)).hunks).toMatchObject([{ path: "bug" }]);
  });
});
