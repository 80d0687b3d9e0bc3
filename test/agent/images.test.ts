import { join } from "node:path";
import { expect, test } from "vitest";
import { blobId } from "../../server/store/objects.ts";
import { call } from "../support/model.ts";
import { withModel } from "../support/model-project.ts";
import { png } from "../support/png.ts";
import { failure } from "../support/project.ts";
import { awkwardServer, warningsOf } from "./support.ts";

const pasted = (bytes: Buffer, type = "image/png") => [{ type, base64: bytes.toString("base64") }];
const imagesIn = ({ raw }) =>
  [...raw.matchAll(/"data:([^;]+);base64,([^"]+)"/g)].map(([, type, data]) => [
    type,
    Buffer.from(data, "base64"),
  ]);

test("images from a prompt, a file and an MCP tool outlive a fork, a repack and the purge of another", async () => {
  const [prompted, read, served, secret] = [1, 2, 3, 4].map((shade) => png(8, 8, shade));
  const access = { mcpServers: { awkward: awkwardServer("0", served.toString("base64")) } };
  const p = await withModel(
    { ".gitignore": "*.jpg", "misnamed.jpg": read, "secret.png": secret },
    { access },
  );
  const calls = [
    call("read_file", { path: "misnamed.jpg" }),
    call("read_file", { path: "secret.png" }),
    call("mcp__awkward__screenshot", {}),
  ];
  await p.results(calls, { images: pasted(prompted, "image/webp"), approve: true });
  const as = (...all: Buffer[]) => all.map((bytes) => ["image/png", bytes]);
  expect(imagesIn(p.last())).toEqual(as(prompted, read, secret, served));

  await p.ok.purge({ path: "secret.png", yes: true });
  await p.ok.storage({ repack: true });
  await p.stopHost();
  await p.ok.fork();
  p.model.script("Done.");
  await p.ok.run({ prompt: "Again", images: pasted(prompted) });
  expect(imagesIn(p.last())).toEqual(as(prompted, read, served, prompted));
  expect((await p.ok.verify()).notices).toEqual([]);

  const stored = p.git(
    "--git-dir",
    join((await p.ok.status()).store, "objects.git"),
    "cat-file",
    "--batch-all-objects",
    "--batch",
  );
  expect([prompted, read, served, secret].map((bytes) => stored.includes(blobId(bytes) + " blob"))).toEqual([
    true,
    true,
    true,
    false,
  ]);
  expect(stored).not.toContain(prompted.toString("base64"));
});

test("what no provider would take is refused with its cause, before it is in the conversation", async () => {
  const p = await withModel({
    "tall.png": png(1, 8001),
    "text.png": "Not a picture.",
    "huge.png": Buffer.concat([png(), Buffer.alloc(5 * 1024 * 1024)]),
  });
  const causes = { "tall.png": /1 by 8001 pixels/, "text.png": /damaged/, "huge.png": /too large: 5/ };
  for (const [path, cause] of Object.entries(causes))
    expect((await failure(p.workspace.run({ prompt: "Look", files: [path] }))).message).toMatch(cause);
  expect((await p.ok.conversation()).turns).toEqual([]);
  expect(await p.results(Object.keys(causes).map((path) => call("read_file", { path })))).toEqual(
    Object.values(causes).map((cause) => expect.stringMatching(cause)),
  );
  expect(imagesIn(p.last())).toEqual([]);
});

test("a model that turns out not to see says so, and its thread goes on", async () => {
  const p = await withModel({ "a.png": png() });
  p.model.otherwise((request) =>
    imagesIn(request).length > 0
      ? { status: 404, error: { message: "No endpoints found that support image input" } }
      : "Done.",
  );
  for (const prompt of ["Look", "Look again"])
    expect((await failure(p.workspace.run({ prompt, files: ["a.png"] }))).message).toBe(
      "scripted cannot see images.",
    );
  expect(p.model.requests).toHaveLength(1);
  expect(await p.results([call("read_file", { path: "a.png" })])).toEqual([
    expect.stringMatching(/cannot be shown images/),
  ]);
});

test.each([
  [400, "Output of tool call should be 'Input text'"],
  [500, "failed to process inputs: image: unknown format"],
])(
  "an image that is refused with %i ends neither its thread nor the use of later ones",
  async (status, message) => {
    const p = await withModel();
    const [bad, good] = [png(4, 4, 1), png(4, 4, 2)];
    p.model.otherwise(({ raw }) =>
      raw.includes(bad.toString("base64")) ? { status, error: { message } } : "Done.",
    );
    expect((await p.ok.run({ prompt: "Look", images: pasted(bad) })).text).toBe("Done.");
    expect(await warningsOf(p)).toEqual([expect.stringMatching(/refused an image/)]);
    await p.ok.run({ prompt: "And this", images: pasted(good) });
    expect([p.model.requests.length, imagesIn(p.last())]).toEqual([3, [["image/png", good]]]);
  },
);

test("the command line takes a screenshot from outside the folder", async () => {
  const p = await withModel();
  p.write({ "../shot.png": png() });
  p.model.otherwise("Done.");
  await p.cli("run", "Look", "--file", p.path("../shot.png"));
  expect(imagesIn(p.last())).toEqual([["image/png", png()]]);
  expect(await p.cli("run", "Look", "--file", "../gone.png")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Cannot attach"),
  });
});
