import { expect, test } from "vitest";
import { call } from "../support/model.ts";
import { withModel } from "../support/model-project.ts";
import { failure } from "../support/project.ts";

const isSummaryRequest = ({ body }) => body.tools === undefined;
const overflow = { status: 400, error: { type: "exceed_context_size_error", message: "Too much." } };

test.each(["chat", "responses"])(
  "%s: a fork at turn 6 knows nothing of a compaction at turn 10",
  async (api) => {
    const p = await withModel({}, { env: { FORKPOINT_API: api } });
    p.model.otherwise((request) =>
      isSummaryRequest(request) ? "All about 1 to 9." : `answer to ${request.prompt}`,
    );
    const turns = [];
    for (let turn = 1; turn <= 10; turn++) {
      // The first request for a summary does not fit either.
      if (turn === 10) p.model.script(overflow, overflow);
      turns.push(await p.ok.run({ prompt: `prompt ${turn} ${"padding ".repeat(30)}` }));
    }
    const said = () =>
      p
        .last()
        .messages.filter(({ role }) => role === "user")
        .map(({ content }) => content.split(" padding")[0]);
    expect(said()).toEqual([expect.stringContaining("All about 1 to 9."), "prompt 10"]);
    expect((await p.ok.conversation()).turns).toHaveLength(10);

    await p.ok.fork({ from: turns[5].capture });
    await p.ok.run({ prompt: "forked" });
    expect(said()).toEqual([...[1, 2, 3, 4, 5, 6].map((turn) => `prompt ${turn}`), "forked"]);
  },
);

test("near its limit the context is compacted mid-turn, with the task and AGENTS.md kept", async () => {
  const p = await withModel(
    { "big.txt": "line\n".repeat(1500), "AGENTS.md": "Use tabs." },
    { env: { FORKPOINT_CONTEXT_TOKENS: "10000" } },
  );
  p.model.script(
    { calls: [call("read_file", { path: "big.txt" })], usage: { input: 7000, cached: 0, output: 10 } },
    "It read big.txt.",
    "Done.",
  );
  await p.ok.run({ prompt: "Count the lines" });
  expect(isSummaryRequest(p.model.requests[1])).toBe(true);
  expect(p.last().raw).toMatch(/It read big.txt.*Count the lines.*Use tabs/);
  expect(p.last().raw).not.toContain("line\\nline");
});

test("a prompt that alone overflows the context fails with its cause, and the thread goes on", async () => {
  const p = await withModel();
  p.model.otherwise((request) => (request.raw.length > 30_000 ? overflow : "Short."));
  expect((await failure(p.workspace.run({ prompt: "long ".repeat(20_000) }))).message).toMatch(
    /does not fit/,
  );
  expect((await p.ok.run({ prompt: "Shorter" })).text).toBe("Short.");
});

test("a file that was read before a compaction, and changed since, is still not overwritten", async () => {
  const p = await withModel({ "a.txt": "read\n" });
  await p.results([call("read_file", { path: "a.txt" })]);
  p.model.script(overflow, "A summary.", "Done.");
  await p.ok.run({ prompt: "Compact" });
  p.write({ "a.txt": "the person's\n" });

  const [result] = await p.results([call("write_file", { path: "a.txt", content: "agent\n" })]);
  expect(result).toContain("has changed since you last read it");
  expect(p.last().raw).toMatch(/A summary.*Compact/);
  expect(p.read("a.txt")).toBe("the person's\n");
});
