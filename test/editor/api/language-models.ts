import assert from "node:assert/strict";
import * as vscode from "vscode";
import { png } from "../../support/png.ts";
import { type Cases, command, eventually, ok, read, root, workspace } from "./window.ts";

export const cases: Cases = {
  async "a model of the editor runs a turn, with an image, tools and the editor's diagnostics"() {
    const problems = vscode.languages.createDiagnosticCollection("suite");
    const problem = new vscode.Diagnostic(new vscode.Range(0, 0, 0, 1), "A planted problem");
    problems.set(vscode.Uri.joinPath(root, "a.txt"), [problem]);

    const results: string[] = [];
    let images: Uint8Array[] = [];
    vscode.lm.registerLanguageModelChatProvider("suite", {
      provideLanguageModelChatInformation: () => [
        {
          id: "scripted",
          name: "Scripted",
          family: "scripted",
          version: "1",
          maxInputTokens: 100_000,
          maxOutputTokens: 1000,
          capabilities: { toolCalling: true, imageInput: true },
        },
      ],
      provideTokenCount: async () => 1,
      async provideLanguageModelChatResponse(_, messages, __, progress) {
        images = messages
          .flatMap(({ content }) => content)
          .flatMap((part) => (part as { data?: Uint8Array }).data ?? []);
        const answered = messages
          .flatMap(({ content }) => content)
          .filter((part) => part instanceof vscode.LanguageModelToolResultPart);
        results.push(...answered.map(({ content }) => (content[0] as vscode.LanguageModelTextPart).value));
        if (answered.length > 0) return progress.report(new vscode.LanguageModelTextPart("All done."));
        progress.report(new vscode.LanguageModelToolCallPart("one", "get_diagnostics", {}));
        progress.report(
          new vscode.LanguageModelToolCallPart("two", "write_file", { path: "lm.txt", content: "hi\n" }),
        );
      },
    });

    await command("newThread");
    const configuration = vscode.workspace.getConfiguration("forkpoint");
    await configuration.update("api", "editor", true);
    await configuration.update("model", "suite/scripted", true);
    await eventually(async () =>
      assert.equal((await vscode.lm.selectChatModels({ vendor: "suite" })).length, 1),
    );

    const library = await workspace();
    const { text } = await ok(
      library.run({
        prompt: "Write a file",
        images: [{ type: "image/png", base64: png().toString("base64") }],
      }),
    );
    assert.equal(text, "All done.");
    assert.deepEqual(
      images.map((bytes) => Buffer.from(bytes)),
      [png()],
    );
    assert.deepEqual(
      (await ok(library.models())).find(({ id }) => id === "suite/scripted"),
      { id: "suite/scripted", name: "Scripted", contextTokens: 100_000, images: true },
    );
    assert.equal(read("lm.txt"), "hi\n");
    assert.match(results.join("\n"), /a\.txt:1.*A planted problem/);
    assert.equal((await ok(library.conversation())).agent?.model, "suite/scripted");
  },
};
