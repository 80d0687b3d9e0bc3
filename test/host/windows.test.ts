import { execSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { cloned, text } from "../git/cloned.ts";
import { directoryWith } from "../support/directory.ts";
import { call, write } from "../support/model.ts";
import { withModel } from "../support/model-project.ts";
import { isWindows } from "../support/platform.ts";
import { isRunning } from "../support/process.ts";
import { failure, project } from "../support/project.ts";

/** Opens a file so that no other program can. */
const EXCLUSIVE = 0x1000_0000;

describe.runIf(isWindows)("on Windows", () => {
  test("a path takes backslashes, and leaves the folder by none", async () => {
    const p = await project({ "src/a.txt": "a" });
    await p.ok.capture();
    expect((await p.cli("cat", "main", ".\\src\\a.txt")).stdout).toBe("a");
    for (const path of ["..\\user", "C:\\Windows", "C:a", "\\\\server\\share", "src/a.txt:stream"])
      expect((await failure(p.workspace.purge({ path, yes: true }))).code).toBe("invalid_argument");
  });

  test("every spelling of the folder reaches one history", async () => {
    const p = await project({ a: "a" });
    const { id } = await p.ok.capture();
    for (const spelled of [p.root.toLowerCase(), p.root.toUpperCase(), p.root.replaceAll("\\", "/")])
      expect(await (await p.open({}, spelled)).status()).toMatchObject({ value: { capture: id } });
  });

  test("a file that another program holds is left alone and listed, and the rest is written", async () => {
    const p = await project({ held: "past", free: "past" });
    const past = await p.change({});
    await p.change({ held: "now", free: "now" });
    const descriptor = fs.openSync(p.path("held"), fs.constants.O_RDWR | EXCLUSIVE);
    const { kept } = await p.ok.goto({ target: past }).finally(() => fs.closeSync(descriptor));
    expect(kept.map(({ path }) => path)).toEqual(["held"]);
    expect(p.files()).toEqual({ held: "now", free: "past" });
  });

  test("a file that is held for a moment, as by a virus scanner, is waited for", async () => {
    const { directory, path, write } = await directoryWith({ a: "past" });
    const past = await directory.snapshot();
    write({ a: "now" });
    const plan = await directory.plan(await directory.snapshot(), past, []);
    const hold = `require("fs").openSync(process.argv[1], "r"); console.log("held"); setTimeout(() => {}, 100);`;
    await once(spawn(process.execPath, ["-e", hold, path("a")]).stdout, "data");
    expect((await directory.apply(plan)).kept).toEqual([]);
    expect(fs.readFileSync(path("a"), "utf8")).toBe("past");
  });

  test("a file or a folder whose name changed in case alone comes back as it was", async () => {
    const p = await project({ "Src/Readme.md": "past" });
    const past = await p.change({});
    p.remove("Src");
    p.write({ "src/README.md": "now" });
    await p.ok.goto({ target: past });
    expect(p.files()).toEqual({ "Src/Readme.md": "past" });
    await p.ok.undo();
    expect(p.files()).toEqual({ "src/README.md": "now" });
  });

  test("a left-out file is not overwritten under another case of its name", async () => {
    const p = await project({ "key.env": "captured" });
    const past = await p.change({});
    p.remove("key.env");
    await p.change({ ".forkpointignore": "KEY.ENV", "KEY.ENV": "left out" });
    expect((await p.ok.goto({ target: past })).kept).toContainEqual({ path: "key.env", reason: "changed" });
    expect(p.files()["KEY.ENV"]).toBe("left out");
    await p.ok.undo();
    expect(p.files()["KEY.ENV"]).toBe("left out");
  });

  test("history follows a folder that is renamed while its host runs", async () => {
    const p = await project({ a: "a" });
    const { id } = await p.ok.capture();
    const renamed = join(p.base, "renamed");
    fs.renameSync(p.root, renamed);
    expect(await (await p.open({}, renamed)).status()).toMatchObject({ value: { capture: id } });
  });

  test("a script that is committed as executable is no edit after a carry, and exports unchanged", async () => {
    const p = cloned(await project(), { "a.txt": text() });
    await p.ok.fork({ name: "idea" });
    await p.change({ "a.txt": text({ 1: "idea" }) });
    await p.ok.goto({ target: "main" });
    p.teammate({ "run.sh": "run" });
    p.git("-C", "../origin", "update-index", "--chmod=+x", "run.sh");
    p.git("-C", "../origin", "commit", "-m", "Executable");
    p.pull();
    p.write({ "run.sh": "edited on main" });
    await p.ok.goto({ target: "idea", git: "carry" });
    expect((await p.ok.capture()).created).toBe(false);
    const { files } = await p.ok.exportBranch({ thread: "idea", branch: "idea" });
    expect(files).toEqual([{ path: "a.txt", status: "modified" }]);
  });

  test("the agent names a file in any case, and runs commands in cmd, also in the background", async () => {
    const p = await withModel({ "Src/Readme.md": "past" });
    p.model.script(
      { calls: [call("read_file", { path: "src\\README.md" })] },
      write(p.path("SRC/readme.md"), "now"),
      "Done.",
    );
    await p.ok.run({ prompt: "Go." });
    expect(p.files()).toEqual({ "Src/Readme.md": "now" });

    await p.ok.fork({ name: "aside", sandbox: "scratch" });
    await p.results([call("run_command", { command: "echo made>made.txt" })], {
      thread: "aside",
      approve: true,
    });
    expect(p.exists("made.txt")).toBe(false);
    await p.ok.goto({ target: "aside" });
    expect(p.read("made.txt")).toBe("made\r\n");
  });

  test("a cancel ends the program that a command started", async () => {
    const p = await withModel({
      "wait.js": 'require("fs").writeFileSync("pid", `${process.pid}`); setInterval(() => {}, 1000);',
    });
    p.model.script({ calls: [call("run_command", { command: "node wait.js" })] });
    const running = p.ok.run({ prompt: "Go.", approve: true });
    await expect.poll(() => p.exists("pid") && p.read("pid")).toMatch(/\d/);
    await p.ok.cancel();
    expect((await running).status).toBe("cancelled");
    await expect.poll(() => isRunning(Number(p.read("pid")))).toBe(false);
  });

  test("the hooks' launcher records a prompt", async () => {
    const p = await project({ a: "a" });
    await p.ok.capture();
    await p.ok.connectAgent({ agent: "claude", yes: true });
    const event = { hook_event_name: "UserPromptSubmit", session_id: "s", cwd: p.root, prompt: "Héllo" };
    execSync(`"${join(p.env.FORKPOINT_HOME, "hooks", "forkpoint-hook.cmd")}" claude`, {
      input: JSON.stringify(event),
    });
    expect((await p.ok.conversation()).turns).toMatchObject([{ prompt: "Héllo" }]);
  });
});
