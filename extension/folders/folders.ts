/** The workspace's folders, each with its connection and the last state that its host gave. */
import * as vscode from "vscode";
import type { Progress } from "../../server/protocol/connection.ts";
import type { TurnEvent } from "../../server/protocol/turn-view.ts";
import { modelAccess, onDidChangeAccess } from "../models/access.ts";
import { answerHost } from "../requests/answers.ts";
import type { Questions } from "../requests/questions.ts";
import { onDidChangeSettings } from "../settings.ts";
import { Folder } from "./folder.ts";

/** The roots of the workspace. An untrusted workspace has none, so nothing runs in it. */
export class Folders implements vscode.Disposable {
  readonly #changed = new vscode.EventEmitter<Folder | undefined>();
  readonly #moved = new vscode.EventEmitter<{ folder: Folder; from: string }>();
  readonly #purged = new vscode.EventEmitter<void>();
  readonly #turned = new vscode.EventEmitter<{ folder: Folder; event: TurnEvent }>();
  readonly #progressed = new vscode.EventEmitter<{ folder: Folder; progress: Progress }>();

  /** A folder's history or state changed. Without a folder, the roots or the active one did. */
  readonly onDidChange = this.#changed.event;
  /** A folder went to another thread or to an earlier capture. `from` is the id of the thread that it was on. */
  readonly onDidMove = this.#moved.event;
  /** Contents were erased from a folder's history, so whatever shows some has to drop them. */
  readonly onDidPurge = this.#purged.event;
  readonly onTurn = this.#turned.event;
  readonly onProgress = this.#progressed.event;

  #roots: Folder[] = [];
  #activeId: string | undefined;
  readonly #subscriptions: vscode.Disposable[];

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
    private readonly questions: Questions,
  ) {
    this.#subscriptions = [
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.#followWorkspace()),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.#followWorkspace()),
      vscode.window.onDidChangeActiveTextEditor(() => this.#followEditor()),
      onDidChangeAccess(context, () => void this.reconfigure()),
      onDidChangeSettings(["forkpoint.autoCapture"], () => void this.reconfigure()),
      this.#changed,
      this.#purged,
      this.#moved,
      this.#turned,
      this.#progressed,
    ];
    this.#followWorkspace();
    this.#followEditor();
  }

  get all(): readonly Folder[] {
    return this.#roots;
  }

  /** The root of the last selected row or focused file. */
  get active(): Folder | undefined {
    return this.get(this.#activeId) ?? this.#roots[0];
  }

  get(id: string | undefined): Folder | undefined {
    return this.#roots.find((folder) => folder.id === id);
  }

  /** The innermost root that holds a file. */
  holding(uri: vscode.Uri): Folder | undefined {
    return uri.scheme === "file"
      ? this.get(vscode.workspace.getWorkspaceFolder(uri)?.uri.toString())
      : undefined;
  }

  activate(id: string): void {
    const before = this.active;
    this.#activeId = id;
    if (this.active !== before) this.#changed.fire(undefined);
  }

  /** Hands the present model settings to every host. */
  async reconfigure(): Promise<void> {
    await Promise.all(this.#roots.map((folder) => folder.reconfigure()));
    this.#changed.fire(undefined);
  }

  dispose(): void {
    for (const each of [...this.#roots, ...this.#subscriptions]) each.dispose();
  }

  #followWorkspace(): void {
    const roots = vscode.workspace.isTrusted ? (vscode.workspace.workspaceFolders ?? []) : [];
    const next = roots
      .filter(({ uri }) => uri.scheme === "file")
      .map((root) => this.get(root.uri.toString()) ?? this.#open(root));
    for (const folder of this.#roots) if (!next.includes(folder)) folder.dispose();
    this.#roots = next;
    this.#changed.fire(undefined);
  }

  #followEditor(): void {
    const uri = vscode.window.activeTextEditor?.document.uri;
    const folder = uri && this.holding(uri);
    if (folder) this.activate(folder.id);
  }

  #open(root: vscode.WorkspaceFolder): Folder {
    const opened = new Folder(root, {
      log: this.log,
      access: () => modelAccess(this.context),
      answers: (folder) => answerHost(folder, this.questions),
      changed: (folder) => this.#changed.fire(folder),
      purged: () => this.#purged.fire(),
      moved: (folder, from) => this.#moved.fire({ folder, from }),
      progress: (folder, progress) => this.#progressed.fire({ folder, progress }),
    });
    opened.onTurn((event) => this.#turned.fire({ folder: opened, event }));
    return opened;
  }
}
