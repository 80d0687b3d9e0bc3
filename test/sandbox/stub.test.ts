import { describe, expect, test } from "vitest";
import { Recording } from "../../server/sandbox/recording.ts";
import { call, command } from "../support/model.ts";
import { act, withModel } from "../support/model-project.ts";
import { isLinux } from "../support/platform.ts";
import { failure } from "../support/project.ts";
import { countingServer } from "../support/web.ts";

/** A project whose main thread has fetched /a twice and /b once, and has run one command with the network. */
async function recorded() {
  const [p, web] = [await withModel({ "app.js": "one\n" }), await countingServer()];
  const get = (path: string) => call("fetch_url", { url: web.url + path });
  const script = `node -e 'fetch("${web.url}/c").then((r) => r.text()).then(console.log, () => console.log("offline"))'`;
  await act(p, "main", [get("/before")], { approve: true });
  const from = (await p.ok.status()).capture;
  const live = await act(p, "main", [get("/a"), get("/a"), get("/b"), command(script, { network: true })], {
    approve: true,
  });
  await p.ok.fork({ from, name: "replay", mode: "stub" });
  web.visits.length = 0;
  return { p, web, get, script, live };
}

describe.runIf(isLinux)("a stub fork", () => {
  test("answers from the record, by occurrence, and reports what it left", async () => {
    const { p, web, get, script, live } = await recorded();
    const reordered = call("run_command", { network: true, command: script });
    expect(await act(p, "replay", [reordered, get("/a")])).toEqual([live[3], live[0]]);
    await p.stopHost();
    expect(await act(p, "replay", [get("/a")])).toEqual([live[1]]);
    expect(live[0]).not.toBe(live[1]);

    const { used, left } = await p.ok.stubs({ thread: "replay" });
    expect(used.map(({ tool }) => tool)).toEqual(["fetch_url", "fetch_url", "run_command"]);
    expect(left).toMatchObject([{ tool: "fetch_url", arguments: `{"url":"${web.url}/b"}` }]);
    expect((await p.cli("stubs", "replay")).stdout).toContain(
      `Stubs left:\n  fetch_url {"url":"${web.url}/b"}`,
    );
    expect(web.visits).toEqual([]);
  });

  test("fails on a call that was not recorded between the fork point and the fork", async () => {
    const { p, web, get } = await recorded();
    await act(p, "main", [get("/later")], { approve: true });
    for (const path of ["/b2", "/before", "/later"]) {
      p.model.script({ calls: [get(path)] });
      const error = await failure(p.workspace.run({ prompt: "Go on.", thread: "replay", approve: true }));
      expect(error).toMatchObject({
        code: "unmatched_external_op",
        message: expect.stringContaining(web.url + path),
      });
      if (path === "/b2")
        expect(error.message).toContain(`nearest recorded call is fetch_url {"url":"${web.url}/b"}`);
    }
    expect([web.visits, p.model.rejected]).toEqual([["/later"], []]);
  });

  test("stays confined while the folder shows it, and so do its forks", async () => {
    const { p, web, get, script, live } = await recorded();
    await p.ok.goto({ target: "replay" });
    const [told] = await act(p, "replay", [command(`${script}; echo two > app.js`), get("/a")], {
      approve: true,
    });
    expect(told).toContain("offline");
    expect([p.read("app.js"), (await p.ok.status()).visiting]).toEqual(["one\n", true]);

    await p.ok.fork({ from: "replay", name: "child" });
    expect(await act(p, "child", [get("/a"), command(script)], { approve: true })).toEqual([live[1], told]);
    expect((await failure(p.workspace.fork({ from: "child", mode: "live" }))).code).toBe("invalid_argument");
    expect(web.visits).toEqual([]);
  });
});

test("a recorded call matches whatever its spacing and order of keys, and only once", () => {
  const made = { id: "1", name: "tickets_create", arguments: '{"b":{"y":1,"x":[2,1]},"a":"\\u00e9"}' };
  const recording = new Recording(
    new Map([["m", { call: made, status: "ok", output: "#7", external: true }]]),
    [],
  );
  const ask = (text: string) => () => recording.answer({ ...made, arguments: text });
  expect(ask('{"a":"é","b":{"x":[1,2],"y":1}}')).toThrow("nearest recorded call");
  expect(ask("{broken")).toThrow("no answer for tickets_create {broken");
  expect(ask('{ "a": "é", "b": { "x": [2, 1], "y": 1.0 } }')()).toMatchObject({ output: "#7", stub: "m" });
  expect(ask(made.arguments)).toThrow("recorded once, and is used up");
});
