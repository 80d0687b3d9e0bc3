import fs from "node:fs";
import { dirname } from "node:path";
import fc from "fast-check";
import { expect } from "vitest";
import { onDisk } from "../support/disk.ts";
import { unixTest } from "../support/platform.ts";
import { type Project, project } from "../support/project.ts";
import { expectFsckToPass, storedBlobs, storeOf } from "../support/store.ts";
import { watchEnvironment, watchModes } from "../support/watchers.ts";

/** Each rule, with the paths that it ignores in the folder that holds it. */
const rules = {
  "b/": /(^|\/)b\//,
  "/a": /^a(\/|$)/,
  "*.log": /\.log(\/|$)/,
  "a/b": /^a\/b(\/|$)/,
};
const ruleFiles = [".gitignore", "a/.gitignore", ".forkpointignore"];

/** So many that a capture has to rely on the watcher for the rest. */
const crowd = Object.fromEntries(Array.from({ length: 510 }, (_, n) => [`crowd/${n}`, ""]));

type Files = Record<string, string>;

const covers = (outer: string, path: string) => `${path}/`.startsWith(`${outer}/`);
const contentOf = (entry: string) => entry.slice(entry.indexOf(" ") + 1);

/** What the test knows, from nothing but its own reading of the disk and the paths that `status` calls protected. */
class Model {
  readonly captures = new Map<string, { files: Files; leftOut: string[] }>();
  /** All contents that a capture has met outside the paths that it leaves out. */
  readonly met = new Set([""]);
  private written = 0;

  constructor(readonly p: Project) {}

  pick(index: number) {
    return [...this.captures.keys()][index % this.captures.size];
  }

  fresh() {
    return `content ${String(this.written++).padStart(4, "0")}`;
  }

  /** Clears the way to a path, as a person would, and gives its place. */
  room(path: string) {
    for (let folder = dirname(path); folder !== "."; folder = dirname(folder)) {
      if (this.stats(folder)?.isDirectory() === false) this.remove(folder);
    }
    fs.mkdirSync(dirname(this.p.path(path)), { recursive: true });
    return this.p.path(path);
  }

  stats(path: string) {
    const reachable = dirname(path) === "." || this.stats(dirname(path))?.isDirectory();
    return reachable ? fs.lstatSync(this.p.path(path), { throwIfNoEntry: false }) : undefined;
  }

  remove(path: string) {
    if (this.stats(path)?.isDirectory()) this.p.remove(path);
    else if (this.stats(path)) fs.unlinkSync(this.p.path(path));
  }

  async look() {
    const disk = onDisk(this.p.root, [".git", "crowd"]);
    const { protected: guarded } = await this.p.ok.status();
    const ruledOut = (file: string, path: string) => {
      const folder = file.replace(/[^/]*$/, "");
      const lines = disk[file] && path.startsWith(folder) ? contentOf(disk[file]).split("\n") : [];
      return lines.some((rule) => rules[rule]?.test(path.slice(folder.length)));
    };
    const isLeftOut = (path: string) =>
      guarded.some((outer) => covers(outer, path)) || ruleFiles.some((file) => ruledOut(file, path));
    const files = Object.fromEntries(Object.entries(disk).filter(([path]) => !isLeftOut(path)));
    return { disk, files, isLeftOut, leftOut: Object.keys(disk).filter(isLeftOut) };
  }

  /** The capture must hold just what a full scan of the disk found. */
  async learn(id: string, { files, leftOut }: { files: Files; leftOut: string[] }) {
    const [start = id] = this.captures.keys();
    const held = {};
    for (const { path } of (await this.p.ok.diff({ from: start, to: id })).files) {
      held[path] = await this.p.captured(id, path);
    }
    expect(held).toEqual(
      Object.fromEntries(Object.entries(files).map(([path, entry]) => [path, contentOf(entry)])),
    );
    for (const entry of Object.values(files)) this.met.add(contentOf(entry));
    this.captures.set(id, { files, leftOut });
  }

  async capture() {
    const before = await this.look();
    const { id, created } = await this.p.ok.capture();
    if (created) await this.learn(id, before);
    else expect(this.captures.get(id).files).toMatchObject(before.files);
  }

  async move(operation: () => Promise<unknown>) {
    const before = await this.look();
    const from = (await this.p.ok.status()).capture;
    const stampsOf = (paths: string[]) => paths.map((path) => [path, this.stats(path)?.ctimeMs]);
    const untouched = stampsOf(before.leftOut);
    const result = await operation();
    if (!result.ok) {
      expect(result.error.message).toMatch(/nothing to (un|re)do/i);
      return;
    }
    const { saved, capture, kept } = result.value;
    if (saved) await this.learn(saved, before);
    // No byte is lost: what the folder held is in the capture that it left.
    expect(this.captures.get(saved ?? from).files).toMatchObject(before.files);

    const after = await this.look();
    expect(stampsOf(before.leftOut)).toEqual(untouched);
    expect(after.leftOut).toEqual(expect.arrayContaining(before.leftOut));

    const target = this.captures.get(capture);
    const differing = Object.keys({ ...after.disk, ...target.files }).filter(
      (path) =>
        after.disk[path] !== target.files[path] && !(before.leftOut.includes(path) && !target.files[path]),
    );
    expect(differing.filter((path) => !kept.some((skip) => covers(skip.path, path)))).toEqual([]);
    for (const { path } of kept) expect(after.disk[path]).toBe(before.disk[path]);
    const rulesInPlay = [before.disk, target.files].some((files) => ruleFiles.some((file) => file in files));
    if (!rulesInPlay && before.leftOut.length + target.leftOut.length === 0) {
      expect(differing).toEqual([]);
    }
  }
}

const name = fc.constantFrom("a", "b", "x.log", "A");
const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join("/"));

function step(title: string, weight: number, parameters: fc.Arbitrary<unknown>[], run) {
  const arbitrary = fc.tuple(...parameters).map((values) => ({
    run: (model: Model) => run(model, ...values),
    toString: () => `${title}(${JSON.stringify(values).slice(1, -1)})`,
  }));
  return { weight, arbitrary };
}

const anyStep = fc.oneof(
  step("write", 10, [path, fc.constantFrom(0o644, 0o644, 0o755, 0o600)], (model: Model, path, mode) => {
    if (!model.stats(path)?.isFile()) model.remove(path);
    fs.writeFileSync(model.room(path), model.fresh());
    fs.chmodSync(model.p.path(path), mode);
    // Every file has the same size, and now the same time too.
    fs.utimesSync(model.p.path(path), 1, 1);
  }),
  step("remove", 2, [path], (model: Model, path) => model.remove(path)),
  step("mkdir", 1, [path], (model: Model, path) => model.room(`${path}/inner`)),
  step("link", 2, [path, path], (model: Model, path, target) => {
    model.remove(path);
    fs.symlinkSync(target, model.room(path));
  }),
  step("chmod", 2, [path, fc.constantFrom(0o755, 0o700)], (model: Model, path, mode) => {
    if (model.stats(path)?.isSymbolicLink() === false) fs.chmodSync(model.p.path(path), mode);
  }),
  step("move", 4, [path, path], (model: Model, from, to) => {
    // The model reads no rules but those of `ruleFiles`.
    if (!model.stats(from) || covers(from, to) || covers(to, from) || model.stats(`${from}/.gitignore`))
      return;
    model.remove(to);
    fs.renameSync(model.p.path(from), model.room(to));
  }),
  step(
    "ignore",
    3,
    [fc.constantFrom(...ruleFiles), fc.subarray(Object.keys(rules), { maxLength: 2 })],
    (model: Model, file, lines) => {
      if (lines.length === 0) model.remove(file);
      else fs.writeFileSync(model.room(file), lines.join("\n"));
    },
  ),
  step("capture", 6, [], (model: Model) => model.capture()),
  step("goto", 6, [fc.nat()], (model: Model, at) =>
    model.move(() => model.p.workspace.goto({ target: model.pick(at) })),
  ),
  step("fork", 2, [fc.nat()], (model: Model, at) =>
    model.move(() => model.p.workspace.fork({ from: model.pick(at) })),
  ),
  step("undo", 3, [], (model: Model) => model.move(() => model.p.workspace.undo())),
  step("redo", 1, [], (model: Model) => model.move(() => model.p.workspace.redo())),
  step("restart", 1, [fc.constantFrom("stopHost", "killHost")], (model: Model, end) => model.p[end]()),
);

unixTest.each(watchModes)(
  "with %s, through random edits, rules, moves and restarts, no byte is lost and no ignored file is touched",
  async (mode) => {
    const env = await watchEnvironment(mode);
    await fc.assert(
      fc.asyncProperty(fc.array(anyStep, { minLength: 1, maxLength: 150, size: "max" }), async (steps) => {
        const model = new Model(await project(crowd, { env }));
        try {
          await model.capture();
          for (const { run } of steps) await run(model);
          const { repository } = await storeOf(model.p);
          await model.p.stopHost();
          expectFsckToPass(repository);
          const contents = (blobs: Set<string>) =>
            [...blobs].filter((blob) => blob.startsWith("content ")).sort();
          expect(contents(storedBlobs(repository))).toEqual(contents(model.met));
        } finally {
          await model.p.stopHost();
        }
      }),
      {
        seed: Number(process.env.SEED ?? 1),
        numRuns: Number(process.env.RUNS ?? 4),
        endOnFailure: !process.env.SHRINK,
      },
    );
  },
  3_600_000,
);
