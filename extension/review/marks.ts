/** Pending hunks in the real file: their colour, their buttons, and their old text under the pointer. */
import * as vscode from "vscode";
import type { HunkInfo, Review } from "../../server/protocol/operations/review.ts";
import { authorName, clipped, joined, noteTitle, oneLine } from "../../server/protocol/phrases.ts";
import { setContext } from "../commands/register.ts";
import type { Folder } from "../folders/folder.ts";
import { onDidChangeSettings, setting } from "../settings.ts";
import { listed, withoutIcons } from "../text.ts";
import { ORIGINAL_SCHEME, type PendingHunks, rangeOf } from "./pending.ts";

/** Lines of old text that a hover shows. */
const HOVER_LINES = 60;

export function registerMarks(pending: PendingHunks): vscode.Disposable[] {
  const color = (id: string): vscode.ThemeColor => new vscode.ThemeColor(id);
  const removed = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    borderWidth: "1px 0 0 0",
    borderStyle: "solid",
    borderColor: color("editorGutter.deletedBackground"),
  });
  const added = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: color("diffEditor.insertedLineBackground"),
    overviewRulerColor: color("editorOverviewRuler.addedForeground"),
    overviewRulerLane: vscode.OverviewRulerLane.Left,
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
  });
  const shownIn = async (document: vscode.TextDocument): Promise<Review> =>
    setting("reviewMarks") ? pending.in(document) : { hunks: [], turns: {} };

  const paint = async (editor: vscode.TextEditor): Promise<void> => {
    const { document } = editor;
    const { version } = document;
    const { hunks } = await shownIn(document);
    // Until the next pause in typing, the editor moves the old marks along by itself.
    if (document.version !== version && hunks.length > 0) return;
    const marked = hunks.filter(({ whole }) => !whole);
    editor.setDecorations(
      added,
      marked.filter(({ lines }) => lines.added > 0).map((hunk) => rangeOf(hunk, document)),
    );
    const firstLines = marked
      .filter(({ lines }) => lines.removed > 0)
      .map((hunk) => rangeOf(hunk, document).start);
    editor.setDecorations(
      removed,
      firstLines.map((start) => new vscode.Range(start, start)),
    );
    if (editor === vscode.window.activeTextEditor) setContext("hasHunks", hunks.length > 0);
  };
  const redrawn = new vscode.EventEmitter<void>();
  const paintAll = (): void => {
    for (const editor of vscode.window.visibleTextEditors) void paint(editor);
  };
  const redraw = (): void => {
    paintAll();
    redrawn.fire();
  };

  return [
    added,
    removed,
    redrawn,
    pending.onDidChange(redraw),
    onDidChangeSettings(["forkpoint.reviewMarks"], redraw),
    vscode.window.onDidChangeVisibleTextEditors(paintAll),
    vscode.window.onDidChangeActiveTextEditor(paintAll),
    vscode.languages.registerCodeLensProvider([{ scheme: "file" }, { scheme: ORIGINAL_SCHEME }], {
      onDidChangeCodeLenses: redrawn.event,
      async provideCodeLenses(document) {
        const { hunks, turns } = await shownIn(document);
        const folder = hunks.length > 0 && pending.fileOf(document.uri)?.folder;
        return folder
          ? hunks.flatMap((hunk) =>
              buttonsOf(folder, hunk, turns).map(
                (button) => new vscode.CodeLens(rangeOf(hunk, document), button),
              ),
            )
          : [];
      },
    }),
    vscode.languages.registerHoverProvider(
      { scheme: "file" },
      {
        async provideHover(document, { line }) {
          const { hunks, turns } = await shownIn(document);
          const hunk = hunks.find((each) => rangeOf(each, document).contains(new vscode.Position(line, 0)));
          // New code has no old text, and its own hovers are the more useful.
          return hunk?.removed && !hunk.whole ? new vscode.Hover(oldTextOf(hunk, turns)) : undefined;
        },
      },
    ),
  ];
}

const UNCERTAIN = "None of the agent's tools named this file, so the change may be someone else's.";

function buttonsOf(folder: Folder, hunk: HunkInfo, turns: Review["turns"]): vscode.Command[] {
  const target = [{ folder: folder.id, path: hunk.path, hunks: [hunk.id] }];
  const prompts = promptsOf(hunk, turns);
  const { removed, added } = hunk.lines;
  const size = hunk.whole
    ? "whole file"
    : [removed > 0 && `−${removed}`, added > 0 && `+${added}`].filter(Boolean).join(" ");
  const latest = turns[hunk.turns.at(-1) ?? ""]?.prompt;
  return [
    { title: "$(check) Keep", command: "forkpoint.keepHunk", arguments: target },
    { title: "$(discard) Undo", command: "forkpoint.undoHunk", arguments: target },
    { title: "Undo with Reason…", command: "forkpoint.undoHunkWithReason", arguments: target },
    {
      title: withoutIcons(joined(size, hunk.uncertain && "uncertain", latest && oneLine(latest, 50))),
      tooltip: [...prompts, hunk.uncertain && UNCERTAIN, "Click to see the old text beside the new."]
        .filter(Boolean)
        .join("\n"),
      command: "forkpoint.diffPending",
      arguments: target,
    },
    ...(hunk.constraints ?? []).map((note) => ({
      title: `$(warning) Constraint: ${withoutIcons(noteTitle(note, 60))}`,
      tooltip: note.text,
      command: "forkpoint.showNote",
      arguments: [{ folder: folder.id, note: note.id }],
    })),
  ];
}

function promptsOf(hunk: HunkInfo, turns: Review["turns"]): string[] {
  return hunk.turns
    .flatMap((turn) => turns[turn] ?? [])
    .map(({ agent, prompt }) => `${authorName(agent)}: ${oneLine(prompt, 200)}`);
}

function oldTextOf(hunk: HunkInfo, turns: Review["turns"]): vscode.MarkdownString {
  const text = new vscode.MarkdownString();
  const lines = hunk.removed.replace(/\r?\n$|\r$/, "").split(/\r\n?|\n/);
  // With a sign before each line, none can close the block.
  text.appendCodeblock(
    listed(
      lines.map((line) => `- ${clipped(line, 300)}`),
      HOVER_LINES,
    ),
    "diff",
  );
  for (const prompt of promptsOf(hunk, turns)) text.appendText(`${prompt}\n`);
  return text;
}
