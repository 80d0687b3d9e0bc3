import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parse } from "jsonc-parser/lib/esm/main.js";
import * as vscode from "vscode";
import { type Cases, command, eventually, forkpoint, ok, read, root, workspace, write } from "./window.ts";

const { contributes } = forkpoint.packageJSON;
const uriOf = (path: string) => vscode.Uri.joinPath(root, path);

export const cases: Cases = {
  async "every command of the manifest is registered"() {
    await forkpoint.activate();
    const registered = await vscode.commands.getCommands();
    const declared: string[] = contributes.commands.map(({ command }: { command: string }) => command);
    assert.deepEqual(
      declared.filter((id) => !registered.includes(id)),
      [],
    );
  },

  async "no key binding starts like one of the editor's"() {
    const defaults = await vscode.workspace.openTextDocument(
      vscode.Uri.parse("vscode://defaultsettings/keybindings.json"),
    );
    const bindings: { key: string; command: string }[] = parse(defaults.getText());
    const firstKeys = (own: boolean) =>
      bindings
        .filter(({ command }) => command.startsWith("forkpoint.") === own)
        .map(({ key }) => key.split(" ")[0]);
    assert.equal(firstKeys(true).length, contributes.keybindings.length);
    assert.deepEqual(
      firstKeys(true).filter((key) => firstKeys(false).includes(key)),
      [],
    );
  },

  async "the commands and the exported library work on one history"() {
    const library = await workspace();
    await command("capture");
    const first = (await ok(library.status())).capture;
    write("a.txt", "two\n");
    await command("capture");
    await command("fork", { capture: first });
    assert.equal(read("a.txt"), "one\n");
    await command("goto", "main");
    assert.equal(read("a.txt"), "two\n");
    await command("undo");
    assert.equal(read("a.txt"), "one\n");
    await command("newThread");
    assert.equal((await ok(library.threads())).length, 3);
    assert.deepEqual((await library.goto({ target: "nowhere" })).ok, false);
  },

  async "a capture waits for a save that is under way"() {
    const library = await workspace();
    await command("capture");
    const document = await vscode.workspace.openTextDocument(uriOf("a.txt"));
    const shown = await vscode.window.showTextDocument(document);
    await shown.edit((edit) => edit.insert(new vscode.Position(0, 0), "typed "));
    const slowFormatter = vscode.workspace.onWillSaveTextDocument((event) => event.waitUntil(sleep(500)));
    const saving = document.save();
    const { id } = await ok(library.capture());
    await saving;
    slowFormatter.dispose();
    assert.match(atob((await ok(library.file({ target: id, path: "a.txt" }))).base64), /^typed /);
    assert.ok((await ok(library.graph())).captures.every(({ kind }) => kind !== "unsaved"));
  },

  async "a diff shows files with odd names and other encodings as they were"() {
    const library = await workspace();
    const name = "naïve #1 [50%]?.txt".replace("?", process.platform === "win32" ? "" : "?");
    const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, "utf16le");
    write(name, utf16("café\r\n"));
    await ok(library.capture());
    write(name, utf16("thé\r\n"));
    await command("diff", { capture: (await ok(library.capture())).id });
    const { input } = vscode.window.tabGroups.activeTabGroup.activeTab ?? {};
    assert.ok(input instanceof vscode.TabInputTextDiff);
    const sides = await Promise.all(
      [input.original, input.modified].map((uri) => vscode.workspace.openTextDocument(uri)),
    );
    assert.deepEqual(
      sides.map((side) => side.getText()),
      ["café\r\n", "thé\r\n"],
    );
  },

  async "going to a thread brings back its editors"() {
    const library = await workspace();
    const tabs = () =>
      vscode.window.tabGroups.all.flatMap((group) => group.tabs.map(({ label }) => label)).sort();
    await command("capture");
    await vscode.window.showTextDocument(uriOf("a.txt"), { preview: false });
    const { thread } = await ok(library.status());
    await command("fork");
    const { thread: fork } = await ok(library.status());
    write("only-here.txt", "text\n");
    await vscode.commands.executeCommand("workbench.action.closeAllEditors");
    await vscode.window.showTextDocument(uriOf("only-here.txt"), { preview: false });

    await command("goto", thread);
    assert.ok(!existsSync(join(root.fsPath, "only-here.txt")));
    await eventually(() => assert.deepEqual(tabs(), ["a.txt"]));
    await command("goto", fork);
    await eventually(() => assert.deepEqual(tabs(), ["only-here.txt"]));
  },

  async "a workspace's settings choose no endpoint and no program"() {
    const settings = {
      "forkpoint.baseUrl": "http://127.0.0.1:9/v1",
      "forkpoint.mcpServers": { planted: { command: "planted" } },
      "forkpoint.idleDays": 3,
    };
    await vscode.workspace.fs.writeFile(
      uriOf(".vscode/settings.json"),
      Buffer.from(JSON.stringify(settings)),
    );
    const setting = (name: string) => vscode.workspace.getConfiguration("forkpoint").get(name);
    await eventually(() => assert.equal(setting("idleDays"), 3));
    assert.equal(setting("baseUrl"), "");
    assert.deepEqual(Object.keys(setting("mcpServers") as object), []);
  },
};
