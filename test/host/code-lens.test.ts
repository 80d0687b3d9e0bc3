import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "vitest";
import { unixTest } from "../support/platform.ts";
import { project } from "../support/project.ts";
import { serve } from "../support/rpc.ts";

unixTest(
  "a note's lens follows typing, also through a linked folder, and is refreshed when notes change",
  async () => {
    const text = "def f():\n    return 1\n";
    const p = await project({ "a b.py": text });
    const { id } = await p.ok.addNote({ path: "a b.py", line: 1, text: "`a**b` stays **constant-time**" });
    const linked = join(p.base, "linked");
    symlinkSync(p.root, linked);
    const { connection } = await serve(p, {
      workspaceFolders: [{ name: "linked", uri: pathToFileURL(linked).href }],
      capabilities: { workspace: { codeLens: { refreshSupport: true } } },
    });
    const refreshed = new Promise((resolve) =>
      connection.onRequest("workspace/codeLens/refresh", () => resolve(true)),
    );
    const uri = pathToFileURL(join(linked, "a b.py")).href;
    const top = { line: 0, character: 0 };
    await connection.sendNotification("textDocument/didOpen", {
      textDocument: { uri, languageId: "python", version: 1, text },
    });
    await connection.sendNotification("textDocument/didChange", {
      textDocument: { uri, version: 2 },
      contentChanges: [{ range: { start: top, end: top }, text: "import os\n\n" }],
    });
    expect(await connection.sendRequest("textDocument/codeLens", { textDocument: { uri } })).toMatchObject([
      {
        range: { start: { line: 2 } },
        command: { title: "rationale: a**b stays constant-time", arguments: [id] },
      },
    ]);

    await p.ok.undo();
    await refreshed;
    expect(await connection.sendRequest("textDocument/codeLens", { textDocument: { uri } })).toEqual([]);
  },
);
