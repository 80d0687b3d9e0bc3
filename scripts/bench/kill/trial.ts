import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { stopHost } from "../../../server/client/attach.ts";
import type * as Library from "../../../server/client/library.ts";
import { Failure, unwrap } from "../../../server/protocol/errors.ts";
import { type ScriptedModel, call, startModel } from "../../../test/support/model.ts";
import { loadLibrary } from "../../built.ts";
import { editFolder, type Files, type Random, readFolder } from "./folder.ts";

/** Long enough for a host to get through several operations. */
const LONGEST_LIFE_MS = 100;

/** One folder and its store, with what each acknowledged capture must bring back. */
export class Trial {
  /** How many kills fell in each kind of work. */
  readonly interrupted = new Map<string, number>();
  readonly #acknowledged = new Map<string, Files>();
  /** The prompts whose calls' results have reached the model. */
  readonly #toldOf = new Set<string>();
  /** Checks, under the next host, the work that is under way. */
  #checkRecovery: () => Promise<void> | void = () => undefined;

  static async start(base: string, seed: number): Promise<Trial> {
    const root = join(base, "project");
    mkdirSync(root);
    const model = await startModel();
    const env = {
      ...process.env,
      ...model.env,
      FORKPOINT_HOME: join(base, "home"),
      FORKPOINT_AUTO_CAPTURE_SECONDS: "0.01",
    };
    const trial = new Trial(root, env, await loadLibrary().openWorkspace(root, { env }), model, seeded(seed));
    await trial.#capture();
    return trial;
  }

  private constructor(
    private readonly root: string,
    private readonly env: NodeJS.ProcessEnv,
    private readonly workspace: Library.Workspace,
    private readonly model: ScriptedModel,
    private readonly random: Random,
  ) {
    model.otherwise(({ messages, prompt }) => {
      if (messages.at(-1)?.role !== "tool") {
        const paths = prompt.includes("background") ? ["scratch/a", "scratch/b"] : [`turns/${random(3)}`];
        return { calls: paths.map((path) => call("write_file", { path, content: prompt })) };
      }
      this.#toldOf.add(prompt);
      return "Done.";
    });
  }

  async workUntilKilled(): Promise<void> {
    // A host's first scan is slow, and would draw most of the kills.
    await this.#capture();
    const { pid } = unwrap(await this.workspace.status({})).host;
    let name = "";
    let killed = false;
    const killing = sleep(this.random(LONGEST_LIFE_MS)).then(() => {
      process.kill(pid, "SIGKILL");
      killed = true;
      this.interrupted.set(name, (this.interrupted.get(name) ?? 0) + 1);
    });
    try {
      while (!killed) {
        const work = this.#chooseWork();
        name = work.name;
        await work.run();
      }
    } catch (error) {
      if (!(killed && error instanceof Failure && error.code === "host_unavailable")) throw error;
    }
    await killing;
    // The client may not have noticed yet, and then loses one request to the dead host.
    await this.workspace.status({});

    const known = new Set(unwrap(await this.workspace.graph({})).captures.map(({ id }) => id));
    for (const id of this.#acknowledged.keys()) assert(known.has(id), `Capture ${id} is lost.`);
    await this.#checkRecovery();
  }

  async audit(): Promise<void> {
    unwrap(await this.workspace.verify({}));
    const { store } = unwrap(await this.workspace.status({}));
    // With no host, no background packing has temporary files of its own.
    await stopHost(this.root, this.env);
    execFileSync("git", ["--git-dir", join(store, "objects.git"), "fsck", "--strict", "--no-dangling"]);
    const names = readdirSync(store, { recursive: true, encoding: "utf8" });
    assert.deepEqual(
      names.filter((name) => /tmp_|\.lock$/.test(name)),
      [],
    );
  }

  async restoreAll(): Promise<number> {
    for (const [target, files] of this.#acknowledged) {
      unwrap(await this.workspace.goto({ target }));
      assert.deepEqual(readFolder(this.root), files);
    }
    return this.#acknowledged.size;
  }

  async stop(): Promise<void> {
    await this.workspace.close();
    await stopHost(this.root, this.env);
    await this.model.close();
  }

  #chooseWork(): { name: string; run: () => Promise<unknown> } {
    const { workspace } = this;
    const roll = this.random(100);
    if (roll < 45) return { name: "capture", run: () => this.#capture() };
    if (roll < 70) return { name: "goto", run: () => this.#travel((target) => workspace.goto({ target })) };
    if (roll < 80) return { name: "fork", run: () => this.#travel((from) => workspace.fork({ from })) };
    if (roll < 90) return { name: "turn", run: () => this.#turn() };
    if (roll < 98) return { name: "scratch turn", run: () => this.#scratchTurn() };
    this.#expectFolderToStay();
    return { name: "repack", run: async () => unwrap(await workspace.storage({ repack: true })) };
  }

  async #capture(): Promise<void> {
    editFolder(this.root, this.random);
    const files = this.#expectFolderToStay();
    this.#acknowledged.set(unwrap(await this.workspace.capture()).id, files);
  }

  /** It happens wholly or not at all, and an undo brings back the edits that were pending. */
  async #travel(go: (target: string) => Promise<Library.Result<unknown>>): Promise<void> {
    editFolder(this.root, this.random);
    const edited = readFolder(this.root);
    const [target, files] = [...this.#acknowledged][this.random(this.#acknowledged.size)] ?? [];
    this.#checkRecovery = async () => {
      if (isDeepStrictEqual(readFolder(this.root), edited)) return;
      assert.deepEqual(readFolder(this.root), files);
      unwrap(await this.workspace.undo({}));
      assert.deepEqual(readFolder(this.root), edited);
    };
    unwrap(await go(target ?? ""));
    assert.deepEqual(readFolder(this.root), files);
  }

  async #turn(): Promise<void> {
    const before = this.#expectFolderToStay();
    if (unwrap(await this.workspace.status({})).visiting) unwrap(await this.workspace.fork());
    const prompt = `Write ${this.random(2 ** 30)}.`;
    this.#checkRecovery = () => {
      const now = readFolder(this.root);
      for (const path of Object.keys({ ...before, ...now })) {
        assert(now[path] === before[path] || now[path] === prompt, `The turn left ${path} half written.`);
      }
    };
    const { capture } = unwrap(await this.workspace.run({ prompt }));
    this.#acknowledged.set(capture, readFolder(this.root));
  }

  /** A write that the model was told of is in the thread, although its sandbox is gone. */
  async #scratchTurn(): Promise<void> {
    const { workspace } = this;
    const before = this.#expectFolderToStay();
    const prompt = `Write ${this.random(2 ** 30)} in the background.`;
    const thread = `scratch-${this.random(2 ** 30)}`;
    unwrap(await workspace.fork({ name: thread, sandbox: "scratch" }));
    this.#checkRecovery = async () => {
      assert.deepEqual(readFolder(this.root), before);
      const [last] = unwrap(await workspace.conversation({ target: thread })).turns.slice(-1);
      const calls = last?.prompt === prompt ? last.items.filter((item) => item.kind === "tool") : [];
      const written = calls.filter(({ status }) => status === "ok").map(({ subject }) => subject);
      assert(!this.#toldOf.has(prompt) || written.length === 2, "A result that the model was sent is lost.");
      for (const path of written) {
        const { base64 } = unwrap(await workspace.file({ target: thread, path }));
        assert.equal(Buffer.from(base64, "base64").toString(), prompt);
      }
    };
    unwrap(await workspace.run({ prompt, thread }));
    await this.#checkRecovery();
  }

  #expectFolderToStay(): Files {
    const files = readFolder(this.root);
    this.#checkRecovery = () => assert.deepEqual(readFolder(this.root), files);
    return files;
  }
}

function seeded(seed: number): Random {
  let drawn = 0;
  return (limit) => createHash("sha1").update(`${seed} ${drawn++}`).digest().readUInt32BE() % limit;
}
