import { chmod, copyFile, mkdir } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { type BuildOptions, build, type Plugin } from "esbuild";
import { grammarSources } from "../server/notes/grammars.ts";

export const projectRoot = join(import.meta.dirname, "..");

const serverEntries = {
  forkpoint: "server/cli/bin.ts",
  cli: "server/cli/main.ts",
  hook: "server/cli/hook/main.ts",
  mcp: "server/cli/mcp.ts",
  host: "server/host/main.ts",
  "acp-sdk": "server/acp/sdk.ts",
  "mcp-client": "server/agent/mcp-connection.ts",
  "openai-sdk": "server/agent/providers/openai-sdk.ts",
  "anthropic-sdk": "server/agent/providers/anthropic-sdk.ts",
  "secret-scan": "server/sharing/secret-scan.ts",
  proxy: "server/agent/proxy.ts",
  library: "server/client/library.ts",
};

const extensionEntries = {
  extension: "extension/main.ts",
  connection: "extension/connection/connection.ts",
  "page-schemas": "server/protocol/panels/schemas.ts",
};

const webviewEntries = {
  chat: "webview/chat/main.tsx",
  compare: "webview/compare/main.tsx",
  graph: "webview/graph/main.tsx",
};

/** Writes the host, the command line and the library into `dist/`, and returns the files that went in. */
export async function bundle(): Promise<string[]> {
  const sources = await compile({ ...forNode, entryPoints: serverEntries });
  await chmod(join(projectRoot, "dist/forkpoint.cjs"), 0o755);
  const grammars = grammarSources();
  await mkdir(join(projectRoot, "dist/grammars"), { recursive: true });
  await Promise.all(
    grammars.map((path) => copyFile(path, join(projectRoot, "dist/grammars", basename(path)))),
  );
  return [...sources, ...grammars];
}

/** Writes the extension and its webviews into `dist/`, and returns the files that went in. */
export async function bundleEditor(): Promise<string[]> {
  const sources = await Promise.all([
    compile({ ...forNode, entryPoints: extensionEntries }),
    compile({
      entryPoints: webviewEntries,
      outdir: "dist/webview",
      format: "iife",
      target: "es2023",
      loader: { ".ttf": "file" },
      assetNames: "[name]",
      minify: true,
    }),
  ]);
  return sources.flat();
}

/** `await import()` of another entry loads that entry's bundle, so a start-up parses only what it needs. */
const lazyEntries: Plugin = {
  name: "lazy-entries",
  setup(plugin) {
    plugin.onResolve({ filter: /^\..*\.ts$/ }, ({ kind, path, resolveDir }) => {
      if (kind !== "dynamic-import") return undefined;
      const entry = Object.entries({ ...serverEntries, ...extensionEntries }).find(
        ([, source]) => join(projectRoot, source) === resolve(resolveDir, path),
      );
      return entry && { path: `./${entry[0]}.cjs`, external: true };
    });
  },
};

/** Each file that imports the editor's API would ask for it and copy it anew, which is most of an activation. */
const oneEditorApi: Plugin = {
  name: "one-editor-api",
  setup(plugin) {
    const namespace = "editor-api";
    plugin.onResolve({ filter: /^vscode$/ }, ({ path, kind, namespace: from }) =>
      kind === "import-statement" && from !== namespace ? { path, namespace } : { path, external: true },
    );
    plugin.onLoad({ filter: /^/, namespace }, () => ({ contents: 'export * from "vscode";' }));
  },
};

const forNode: BuildOptions = {
  outdir: "dist",
  outExtension: { ".js": ".cjs" },
  platform: "node",
  target: "node20",
  format: "cjs",
  mainFields: ["module", "main"],
  alias: { "web-tree-sitter": "./node_modules/web-tree-sitter/web-tree-sitter.cjs" },
  define: { "import.meta.dirname": "__dirname" },
  // The editor hands out its API through `require` alone.
  supported: { "dynamic-import": false },
  plugins: [lazyEntries, oneEditorApi],
  // Names are kept, so that a stack trace can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
};

async function compile(options: BuildOptions): Promise<string[]> {
  const { metafile } = await build({
    ...options,
    absWorkingDir: projectRoot,
    bundle: true,
    metafile: true,
    logLevel: "warning",
  });
  return Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
}
