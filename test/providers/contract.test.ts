/** Each preset, as it is set up, against a stand-in that holds it to its maker's documentation. */
import { describe, expect, test } from "vitest";
import { awkwardServer } from "../agent/support.ts";
import { call } from "../support/model.ts";
import { png } from "../support/png.ts";
import { failure } from "../support/project.ts";
import { anthropic } from "./makers/anthropic.ts";
import { deepSeek, gemini, llamaCpp, lmStudio, ollamaWith, openRouter } from "./makers/chat.ts";
import { azure, openAi } from "./makers/openai.ts";
import { withStandIn } from "./stand-in.ts";

const makers = [
  openAi,
  azure,
  anthropic,
  gemini,
  openRouter,
  deepSeek,
  ollamaWith(32_768),
  lmStudio,
  llamaCpp,
];

/** A mark says where to cache, and is no part of what is cached. */
const unmarked = (raw: string) => raw.replaceAll(',"cache_control":{"type":"ephemeral"}', "");
const unexpected = (p, { learns = [] }) =>
  p.refused.filter((said) => !learns.some((words) => words.test(said)));

describe.each(makers)("$title", (maker) => {
  const { main, other, blind } = maker.models;

  test("the check, a turn with tools, a fork, another model, a rate limit and an overflow", async () => {
    const p = await withStandIn(
      maker,
      { "a.txt": "one\n" },
      { access: { mcpServers: { awkward: awkwardServer() } } },
    );
    expect((await p.ok.models()).map(({ id }) => id)).toContain(main);
    p.script({ calls: [call("confirm", { word: "OK" })] });
    expect(await p.ok.checkModel()).toMatchObject({
      callsTools: true,
      contextTokens: maker.window,
      warnings: [],
    });

    const many = Array.from({ length: 12 }, () => call("read_file", { path: "a.txt" }));
    p.script(
      { text: "Looking.", calls: many },
      { calls: [call("write_file", { path: "a.txt", content: "two\n" })] },
    );
    const first = await p.ok.run({ prompt: "Change it" });
    const parent = p.last();
    expect([first.text, p.read("a.txt")]).toEqual(["Done.", "two\n"]);
    expect(parent.raw).toContain("mcp__awkward__find");
    const { context } = (await p.ok.conversation()).turns[0].items.findLast(({ kind }) => kind === "answer");
    expect(context.window).toBe(maker.window);
    await p.ok.run({ prompt: "Go on" });

    await p.stopHost();
    await p.ok.fork({ from: first.capture });
    const { usage } = await p.ok.run({ prompt: "Another way" });
    const shared = unmarked(parent.raw).slice(0, -"]}".length);
    expect(unmarked(p.last().raw).slice(0, shared.length)).toBe(shared);
    if (maker.reportsNoCache) expect(usage.cached).toBeNull();
    else expect(usage.cached).toBeGreaterThanOrEqual(context.used - 10);

    await p.ok.fork({ from: first.capture, model: other });
    p.script({ calls: [call("list_files", {})] });
    expect((await p.ok.run({ prompt: "Your turn" })).text).toBe("Done.");
    expect(p.last().body.model).toBe(other);

    await p.ok.fork({ from: first.capture });
    const waits = [];
    p.workspace.on("turn", ({ pause }) => pause?.type === "retry" && waits.push(Date.now()));
    p.script(maker.busy, maker.overflow);
    const before = p.requests.length;
    expect((await p.ok.run({ prompt: "Once more" })).text).toBe("Done.");
    const [limited, waited] = p.requests.slice(before);
    expect([waits.length, waited.time - limited.time >= (maker.waitsMs ?? 1500)]).toEqual([1, true]);
    expect(p.last().raw).toMatch(/A summary.*Once more/);
    expect(unexpected(p, maker)).toEqual([]);
  });

  test("images, effort and keys", async () => {
    const [pasted, file] = [png(4, 4, 1).toString("base64"), png(4, 4, 2)];
    const p = await withStandIn(maker, { "shot.png": file }, { env: { FORKPOINT_EFFORT: "high" } });
    const images = [{ type: "image/png", base64: pasted }];
    p.script({ calls: [call("read_file", { path: "shot.png" }), call("list_files", {})] });
    await p.ok.run({ prompt: "Compare", images });
    expect([pasted, file.toString("base64")].map((data) => p.last().raw.split(data).length - 1)).toEqual([
      1, 1,
    ]);
    expect(maker.effortIn?.(p.last().body) ?? p.last().body.reasoning_effort).toBe("high");

    if (blind) {
      await p.ok.fork({ model: blind });
      const sent = p.requests.length;
      expect((await failure(p.workspace.run({ prompt: "And this", images }))).message).toBe(
        `${blind} cannot see images.`,
      );
      expect([p.requests.length, (await p.ok.conversation()).turns.length]).toEqual([sent, 1]);
      await p.ok.run({ prompt: "Words only" });
      expect(p.last().raw).not.toContain(pasted);
    }
    expect(unexpected(p, { learns: [...(maker.learns ?? []), /does not support thinking/] })).toEqual([]);

    for (const [OPENAI_API_KEY, said] of maker.badKey
      ? [
          ["sk-wrong-0123456789", /^The key was refused/],
          ["", /^No key is stored/],
        ]
      : [])
      expect((await failure((await p.open({ env: { OPENAI_API_KEY } })).checkModel())).message).toMatch(said);
  });
});
