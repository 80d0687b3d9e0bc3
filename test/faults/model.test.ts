// Random work of every kind, against one invariant: a version of a file that was saved before one of our own
// commands or writes, or that our own agent wrote, is in the store afterwards. `files/model.test.ts` has the
// model of paths, modes and ignore rules.
import { rmSync } from "node:fs";
import fc from "fast-check";
import { expect } from "vitest";
import { call, command, startModel } from "../support/model.ts";
import { unixTest } from "../support/platform.ts";
import { expectSound, storedBlobs, storeOf } from "../support/store.ts";
import { faultyProject } from "./support.ts";

class Model {
  /** Each version is one line that no other has. */
  readonly owed = new Set<string>();
  readonly moved = new Set<string>();
  readonly turns: string[] = [];
  /** The write at which the disk fills in the next operation. */
  fullAt: number | undefined;
  #written = 0;

  constructor(
    readonly p: Awaited<ReturnType<typeof faultyProject>>,
    readonly model: Awaited<ReturnType<typeof startModel>>,
  ) {}

  fresh() {
    return `version ${this.#written++}\n`;
  }

  onDisk() {
    return Object.values(this.p.files());
  }

  async thread(index: number) {
    const threads = (await this.p.ok.threads({ all: true })).sort((a, b) => a.created - b.created);
    return threads[index % threads.length].id;
  }

  /** Whatever the operation takes off the disk is owed. It may be refused, but not by a fault of our own. */
  async operate(operation) {
    const [before, at] = [this.onDisk(), this.fullAt];
    this.fullAt = undefined;
    const result = at ? (await this.p.withFault("full", at, operation)).result : await operation();
    if (!result.ok)
      expect(result.error).not.toMatchObject({ code: expect.stringMatching(/internal|damaged|io_failed/) });
    for (const version of before) if (!this.onDisk().includes(version)) this.owed.add(version);
    return result;
  }

  /** One that fails leaves the folder and its position as they were. */
  async move(name: "goto" | "ship" | "revert" | "undo", params = {}) {
    const state = async () => [this.p.files(), (await this.p.ok.status()).threadId];
    const before = await state();
    if ((await this.operate(() => this.p.workspace[name](params))).ok) this.moved.add(name);
    else expect(await state()).toEqual(before);
  }

  async turn(batches: [string, string][][], savedMeanwhile: string | undefined, thread?: string) {
    const prompt = this.fresh().trim();
    const answers = batches.map((batch) => batch.flatMap(([kind, path]) => this.#calls(kind, path)));
    this.model.otherwise(() => {
      // The person adds a file while the model thinks.
      if (savedMeanwhile && !this.p.exists(savedMeanwhile)) this.p.write({ [savedMeanwhile]: this.fresh() });
      return answers.length > 0 ? { calls: answers.shift() } : "Done.";
    });
    await this.operate(() => this.p.workspace.run({ prompt, thread, approve: true }));

    const { thread: current, running } = await this.p.ok.status();
    expect(running).toEqual([]);
    const { value } = await this.p.workspace.conversation({ target: thread ?? current });
    const last = value?.turns.at(-1);
    if (last?.prompt !== prompt) return;
    this.turns.push(last.id);
    for (const { name, status, output, arguments: args } of last.items) {
      if (name === "write_file" && status === "ok") this.owed.add(JSON.parse(args).content);
      if (name === "run_command")
        for (const [version] of output.matchAll(/^version \d+\n/gm)) this.owed.add(version);
    }
  }

  /** A command prints every file before it destroys one, which tells the test what it met. */
  #calls(kind: string, path: string) {
    if (kind === "write")
      return [call("read_file", { path }), call("write_file", { path, content: this.fresh() })];
    if (kind === "delete") return [call("read_file", { path }), call("delete_file", { path })];
    return [command(`cat ./*; ${kind === "rm" ? `rm ${path}` : `echo ${this.fresh().trim()} > ${path}`}`)];
  }

  /** An outside agent's turn. Its hooks are owed what was there before its prompt, and after each tool. */
  async observedTurn(conversation: string, paths: string[]) {
    const send = async (phase: string, more = {}) => {
      const event = { agent: "claude", conversation, turn, phase, ...more };
      if (!(await this.operate(() => this.p.workspace.agentEvent(event))).ok) return;
      for (const version of this.onDisk()) this.owed.add(version);
    };
    const turn = this.fresh();
    await send("prompt", { text: turn });
    for (const path of paths) {
      this.p.write({ [path]: this.fresh() });
      await send("tool", { tool: { id: this.fresh(), name: "Write", paths: [this.p.path(path)] } });
    }
    await send("end", { text: "Done." });
  }
}

const path = fc.constantFrom("a", "b", "c");
const batch = fc.array(fc.tuple(fc.constantFrom("write", "write", "delete", "rm", "overwrite"), path), {
  minLength: 1,
  maxLength: 3,
});
const batches = fc.array(batch, { minLength: 1, maxLength: 2 });

function step(title: string, weight: number, parameters: fc.Arbitrary<unknown>[], run) {
  const arbitrary = fc.tuple(...parameters).map((values) => ({
    run: (model: Model) => run(model, ...values),
    toString: () => `${title}(${JSON.stringify(values).slice(1, -1)})`,
  }));
  return { weight, arbitrary };
}

const anyStep = fc.oneof(
  step("save", 8, [path], (m: Model, path) => m.p.write({ [path]: m.fresh() })),
  step("remove", 1, [path], (m: Model, path) => rmSync(m.p.path(path), { force: true })),
  step("turn", 6, [batches, fc.option(path, { nil: undefined })], (m: Model, calls, saved) =>
    m.turn(calls, saved),
  ),
  step("scratch", 3, [batches], async (m: Model, calls) => {
    const fork = await m.operate(() => m.p.workspace.fork({ sandbox: "scratch" }));
    if (fork.ok) await m.turn(calls, undefined, fork.value.thread);
  }),
  step("hooks", 3, [fc.constantFrom("p", "q"), fc.array(path, { maxLength: 2 })], (m: Model, id, paths) =>
    m.observedTurn(id, paths),
  ),
  step("goto", 3, [fc.nat()], async (m: Model, at) => {
    const target = await m.thread(at);
    await m.move("goto", { target });
  }),
  step("ship", 2, [fc.nat(), fc.boolean()], async (m: Model, at, dropSiblings) => {
    const thread = await m.thread(at);
    await m.move("ship", { thread, dropSiblings });
  }),
  step("revert", 3, [fc.nat(2)], (m: Model, back) =>
    m.move("revert", { turn: m.turns.at(-1 - back) ?? "none" }),
  ),
  step("undo", 2, [], (m: Model) => m.move("undo")),
  step("fill the disk", 5, [fc.integer({ min: 1, max: 90 })], (m: Model, at) => (m.fullAt = at)),
  step("restart", 1, [fc.constantFrom("stopHost", "killHost")], (m: Model, end) => m.p[end]()),
);

const runs = Number(process.env.RUNS ?? 5);

unixTest(
  "through random turns, commands, hooks, forks, ships, reverts and full disks, no saved version is lost",
  async () => {
    const moved = new Set<string>();
    await fc.assert(
      fc.asyncProperty(fc.array(anyStep, { minLength: 1, maxLength: 60, size: "max" }), async (steps) => {
        const server = await startModel();
        const m = new Model(await faultyProject({ unrelated: "" }, server.env), server);
        try {
          await m.p.ok.capture();
          for (const { run } of steps) await run(m);
          for (const name of m.moved) moved.add(name);
          // A purge deletes every object that no capture holds.
          await m.p.ok.purge({ path: "unrelated", yes: true });
          const stored = storedBlobs((await storeOf(m.p)).repository);
          expect([...m.owed].filter((version) => version !== "" && !stored.has(version))).toEqual([]);
          expect(server.rejected).toEqual([]);
          await expectSound(m.p);
        } finally {
          await m.p.stopHost();
          await server.close();
        }
      }),
      {
        seed: Number(process.env.SEED ?? 1),
        numRuns: runs,
        endOnFailure: !process.env.SHRINK,
      },
    );
    expect([...moved].sort()).toEqual(["goto", "revert", "ship", "undo"]);
  },
  30_000 * runs,
);
