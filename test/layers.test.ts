import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { expect, test } from "vitest";

/** The use cases, from the top down. Each may import those after it. */
const features = [
  "storage",
  "sharing",
  "sandboxes",
  "turns",
  "threads",
  "review",
  "navigation",
  "git",
  "knowledge",
  "captures",
  "agents",
  "notes",
].map((name) => `operations/${name}`);

const bottom = ["base", "protocol"];
const parts = [
  "history",
  "files",
  "repository",
  "notes",
  "review",
  "agent",
  "acp",
  "sandbox",
  "knowledge",
  "sharing",
  "store",
  ...bottom,
];
const middle = ["turns", "workspace", ...parts];

/** What each folder may import besides itself. Those in `server/` go by their own names. */
const layers = {
  webview: ["protocol"],
  extension: ["client", "protocol"],
  cli: ["client", ...bottom],
  client: ["store", ...bottom],
  host: ["operations", "operations/notes", "workspace", "store", ...bottom],
  operations: [...features, ...middle],
  ...Object.fromEntries(features.map((name, at) => [name, [...features.slice(at + 1), ...middle]])),
  turns: ["workspace", ...parts],
  workspace: parts,
  history: bottom,
  acp: ["sandbox", ...bottom],
  sandbox: ["files", "store", ...bottom],
  sharing: ["files", "repository", "store", ...bottom],
  files: ["store", ...bottom],
  repository: ["store", ...bottom],
  notes: ["store", ...bottom],
  review: ["store", ...bottom],
  agent: ["store", ...bottom],
  knowledge: ["store", ...bottom],
  store: bottom,
  protocol: ["base"],
  base: [],
};

const root = new URL("../", import.meta.url);

function layerOf(path) {
  return /^(?:server\/)?(operations\/[^/]+(?=\/)|[^/]+(?=\/))/.exec(path)?.[1];
}

/** Every import in the product's source, those of types and those made on demand included. */
const imports = ["extension", "server", "webview"]
  .flatMap((top) =>
    readdirSync(new URL(top, root), { recursive: true, encoding: "utf8" }).map((name) => `${top}/${name}`),
  )
  .map((path) => path.replaceAll("\\", "/"))
  .filter((path) => /\.tsx?$/.test(path))
  .flatMap((file) =>
    [...readFileSync(new URL(file, root), "utf8").matchAll(/(?:\bfrom |\bimport[ (])"([^"]+)"/g)].map(
      ([, name]) => ({
        file,
        name,
        layer: layerOf(file),
        target: name.startsWith(".") ? layerOf(posix.join(posix.dirname(file), name)) : undefined,
      }),
    ),
  );

const listed = (found) => found.map(({ file, name }) => `${file} imports ${name}`);

test("every folder has its place among the layers", () => {
  expect(new Set(imports.map(({ layer }) => layer))).toEqual(new Set(Object.keys(layers)));
});

test("each layer may import only those listed after it, so the layers have no circle", () => {
  const order = Object.keys(layers);
  for (const [at, name] of order.entries())
    expect(order.slice(at + 1)).toEqual(expect.arrayContaining(layers[name]));
});

test("a folder imports only the layers below it", () => {
  const upward = imports.filter(
    ({ layer, target }) => target && target !== layer && !layers[layer].includes(target),
  );
  expect(listed(upward)).toEqual([]);
});

test("only the extension knows VS Code, and the webview does not know Node", () => {
  expect(listed(imports.filter(({ layer, name }) => name === "vscode" && layer !== "extension"))).toEqual([]);
  expect(
    listed(imports.filter(({ layer, name }) => name.startsWith("node:") && layer === "webview")),
  ).toEqual([]);
});
