import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer, type Server } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { temporaryFolder } from "../../scripts/files.ts";
import { findLayout } from "../../server/repository/layout.ts";
import type { Command } from "../../server/sandbox/command.ts";
import { findConfinement } from "../../server/sandbox/confinement/find.ts";
import { seatbeltPrefix } from "../../server/sandbox/confinement/seatbelt.ts";
import { Dependencies, findDependencies } from "../../server/sandbox/scratch/dependencies.ts";
import { removeTree } from "../../server/store/remove-tree.ts";
import { folderForTest, writeFiles } from "../support/disk.ts";
import { isLinux, linuxTest } from "../support/platform.ts";

const files = {
  "project/app.js": "the user's",
  "project/.env": "PASSWORD=of-the-folder",
  "project/node_modules/left-pad/index.js": "lent",
  "project/node_modules/.cache/old": "",
  "home/.ssh/id_ed25519": "made-up-key",
  "home/.config/gh/hosts.yml": "made-up-token",
  "home/.netrc": "made-up-password",
  "home/.npmrc": "fund=false\n//registry.invalid/:_authToken=made-up-npm-token\n",
  "home/.cache/warm": "cached",
  "home/tool/version": "1.0",
  "home/stores/one/log": "history",
  "home/stores/one/scratch/app.js": "the fork's",
  "home/stores/one/other/app.js": "another fork's",
};

/** Bubblewrap as it is before 0.11, whichever version is installed: it knows no overlays. */
const withoutOverlays = `#!/bin/sh
for word; do case $word in --) break;; --overlay-src) echo "bwrap: Unknown option $word" >&2; exit 1;; esac; done
exec ${process.env.FORKPOINT_BWRAP ?? "bwrap"} "$@"`;

async function setUp(program: "installed" | "without overlays" | "missing") {
  const base = temporaryFolder("confined");
  onTestFinished(() => removeTree(base));
  const at = (path: string) => join(base, path);
  writeFiles(base, files);
  if (program === "without overlays") writeFileSync(at("bwrap"), withoutOverlays, { mode: 0o755 });
  const hostEnv = program === "installed" ? process.env : { FORKPOINT_BWRAP: at("bwrap") };
  const confinement = await findConfinement(hostEnv, at("home/stores/trial"));
  const place = {
    workspace: at("project"),
    root: at("home/stores/one/scratch"),
    layer: at("home/stores/one/layer"),
    overlay: at("home/stores/one/layer/overlay"),
  };
  const dependencies = new Dependencies(findDependencies(place.workspace, ["node_modules", ".env"]), place);
  const env = {
    PATH: process.env.PATH,
    HOME: at("home"),
    GITHUB_TOKEN: "made-up-variable",
    COLOUR: "green",
    DATABASE_URL: "postgres://app:made-up@db.invalid/app",
  };
  const run = async (command: string, options: Partial<Command> = {}) => {
    const enclosure = {
      ...place,
      hidden: [at("home/stores")],
      dependencies,
      layout: findLayout(place.workspace),
    };
    return (await confinement.run({ command, env, timeoutMs: 60_000, ...options }, enclosure)).output;
  };
  return {
    at,
    run,
    env,
    info: confinement.info,
    dependencies,
    read: (path: string) => readFileSync(at(path), "utf8"),
  };
}

async function countVisits(listen: (server: Server) => void) {
  const counted = { visits: 0, server: createServer((socket) => socket.end(String(++counted.visits))) };
  listen(counted.server);
  await once(counted.server, "listening");
  onTestFinished(() => void counted.server.close());
  return counted;
}

const visit = (address: object) =>
  `node -e 'net.connect(${JSON.stringify(address)}).on("data", () => console.log("reached")).on("error", () => console.log("failed"))'`;

describe.runIf(isLinux).each(["installed", "without overlays"] as const)("bubblewrap, %s", (program) => {
  test("shows the scratch files at the folder's path, and lets no write out", async () => {
    const { at, run, read, info } = await setUp(program);
    expect(info.name, JSON.stringify(info)).toBe("bubblewrap");
    expect(await run("pwd; ls -A; cat app.js")).toBe(`${at("project")}\napp.js\nnode_modules\nthe fork's`);
    await run(`for file in ${at("project")}/app.js ../beside ~/profile ~/.cache/warm ~/stores/one/log ~/stores/one/other/app.js \
      node_modules/left-pad/index.js node_modules/.cache/old; do echo changed > $file; done`);
    expect(read("home/stores/one/scratch/app.js")).toBe("changed\n");
    for (const [path, text] of Object.entries(files))
      if (!path.includes("scratch")) expect(read(path)).toBe(text);
    expect([at("beside"), at("home/profile")].filter(existsSync)).toEqual([]);
    expect(readdirSync(at("home/stores/one/scratch"))).toEqual(["app.js"]);
  });

  test("hides the stores and the credentials, and shows tools and plain settings", async () => {
    const { run } = await setUp(program);
    const seen = await run('grep -rh "" ~ $NPM_CONFIG_USERCONFIG . 2>/dev/null; env');
    expect(seen).not.toMatch(/made-up|history|another fork|of-the-folder/);
    for (const shown of ["1.0", "fund=false", "lent", "COLOUR=green"]) expect(seen).toContain(shown);
  });

  test("has the network only when asked, and never a socket of the user's", async () => {
    const { at, run } = await setUp(program);
    const web = await countVisits((server) => server.listen(0, "127.0.0.1"));
    const daemon = await countVisits((server) => server.listen(at("home/tool/daemon.sock")));
    const both = `${visit({ host: "127.0.0.1", port: web.server.address().port })}; ${visit({ path: at("home/tool/daemon.sock") })}`;
    expect(await run(both)).toBe("failed\nfailed\n");
    expect(await run(both, { network: true })).toBe("reached\nfailed\n");
    expect([web.visits, daemon.visits]).toEqual([1, 0]);
    const own = `const server = net.createServer(() => process.exit(console.log("own")));
        server.listen(0, "127.0.0.1", () => net.connect(server.address().port, "127.0.0.1"))`;
    expect(await run(`node -e '${own}'`)).toBe("own\n");
  });

  test("keeps an install, and temporary files, for the fork's next command", async () => {
    const { at, run, dependencies } = await setUp(program);
    await run("mkdir node_modules/new; echo installed > node_modules/new/index.js; echo noted > /tmp/n", {
      network: true,
    });
    expect(await run("cat /tmp/n node_modules/{new,left-pad}/index.js")).toBe("noted\ninstalled\nlent");
    expect(existsSync(at("project/node_modules/new"))).toBe(false);
    const read = (path: string) => readFileSync(join(dependencies.readRoot(path), path), "utf8");
    expect(["new", "left-pad"].map((name) => read(`node_modules/${name}/index.js`))).toEqual([
      "installed\n",
      "lent",
    ]);
  });

  test("shows what a file tool wrote among the dependencies", async () => {
    const { at, run } = await setUp(program);
    mkdirSync(at("home/stores/one/scratch/node_modules"));
    writeFileSync(at("home/stores/one/scratch/node_modules/patch.js"), "patched ");
    expect(await run("cat node_modules/patch.js node_modules/left-pad/index.js")).toBe("patched lent");
  });

  test("runs the project's own programs and start-up files inside only", async () => {
    const { at, run, env } = await setUp(program);
    mkdirSync(at("home/stores/one/scratch/bin"));
    const script = `#!/bin/sh\necho ran >> ${at("project/ran")}`;
    for (const name of ["cat", "setup"])
      writeFileSync(at(`home/stores/one/scratch/bin/${name}`), script, { mode: 0o755 });
    const local = { ...env, PATH: `./bin:${env.PATH}`, BASH_ENV: "./bin/setup" };
    expect(await run("cat; grep -c . ran", { env: local })).toBe("2\n");
    expect(existsSync(at("project/ran"))).toBe(false);
  });

  test("lets git read the repository but not change it", async () => {
    const { at, run, env } = await setUp(program);
    const script = "git init -q; git remote add origin https://me:made-up@git.invalid/x; git add app.js";
    execFileSync("sh", ["-c", script], { cwd: at("project"), env });
    expect(await run("git diff --name-only; git remote get-url origin")).toBe(
      "app.js\nhttps://git.invalid/x\n",
    );
    expect(await run("git add app.js")).toContain("Read-only file system");

    const remote = '[remote "origin"]\nurl = https://me:made-up@git.invalid/x\n';
    const others = [
      "config.worktree",
      "modules/m/config",
      "modules/logs/modules/n/config",
      "worktrees/w/config.worktree",
    ];
    writeFiles(at("project/.git"), Object.fromEntries(others.map((path) => [path, remote])));
    writeFiles(at("project/.git"), { "remotes.inc": remote });
    execFileSync("git", ["config", "include.path", "remotes.inc"], { cwd: at("project"), env });
    expect(await run("grep -rl made-up .git; grep -rl git.invalid .git | wc -l")).toBe("6\n");
  });
});

linuxTest("without confinement, commands still work on a copy", async () => {
  const { at, run, read, info, env } = await setUp("missing");
  expect(info).toMatchObject({ name: "none", reason: `bubblewrap is not at ${at("bwrap")}` });
  const command = "echo changed >> $MODULES/left-pad/index.js; cat node_modules/left-pad/index.js; pwd";
  expect(await run(command, { env: { ...env, MODULES: at("project/node_modules") } })).toBe(
    "lentchanged\n.\n",
  );
  expect(read("project/node_modules/left-pad/index.js")).toBe("lent");
});

linuxTest("a bubblewrap that is refused its namespaces leads to AppArmor's profile", async () => {
  const program = join(folderForTest(), "bwrap");
  writeFileSync(program, "#!/bin/sh\necho 'setting up uid map: Permission denied' >&2; exit 1", {
    mode: 0o755,
  });
  expect((await findConfinement({ FORKPOINT_BWRAP: program }, folderForTest())).info).toMatchObject({
    name: "none",
    reason: expect.stringContaining("Permission denied"),
    hint: expect.stringContaining("bwrap-userns-restrict"),
  });
});

test("a sandbox-exec profile takes paths as parameters, and denies before it allows", () => {
  const odd = '/stores/a") (allow default';
  const [, , profile, ...rest] = seatbeltPrefix({
    unreadable: ["/stores"],
    readable: [],
    writable: [odd],
    network: false,
  });
  expect(rest).toEqual(["-DP0=/stores", `-DP1=${odd}`, "--"]);
  expect(profile).toMatch(
    /^\(version 1\)\n\(deny default\).*\(deny file-read-data[^\n]*"P0".*\(allow file-write\*[^\n]*"P1"/s,
  );
  expect(profile).not.toMatch(/allow default|remote ip/);
});
