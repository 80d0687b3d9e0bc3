import * as vscode from "vscode";
import type { Folder } from "./folder.ts";
import type { Folders } from "./folders.ts";

/** What a command acts on. It is plain data, so a tree row, a webview or a key binding can pass one. */
export interface Target {
  /** A {@link Folder.id}. */
  folder: string;
  thread?: string;
  capture?: string;
  path?: string;
}

/** A tip stands for its thread, since other threads may share that capture and a turn may go on from it. */
export function threadOrCapture(
  folder: Folder,
  { thread, capture }: Omit<Target, "folder">,
): string | undefined {
  return capture === undefined || folder.thread(thread)?.tip === capture ? thread : capture;
}

/** The thread or capture that the person is looking at. Without one, views follow the folder. */
export class Selection implements vscode.Disposable {
  readonly #changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.#changed.event;
  #target: Target | undefined;
  /** Someone who selected the very capture that the folder was at is not left behind by the next one. */
  #wasPresent = false;
  readonly #subscriptions: vscode.Disposable;

  constructor(private readonly folders: Folders) {
    this.#subscriptions = vscode.Disposable.from(
      folders.onDidMove(({ folder }) => this.#leave(folder)),
      folders.onDidChange(() => {
        const target = this.#target;
        const overtaken = this.#wasPresent && !this.#isPresent();
        if (target && (target.folder !== folders.active?.id || overtaken)) this.set(undefined);
      }),
    );
  }

  get current(): Target | undefined {
    return this.#target;
  }

  set(target: Target | undefined): void {
    this.#target = target && { folder: target.folder, thread: target.thread, capture: target.capture };
    this.#wasPresent = this.#isPresent();
    if (target) this.folders.activate(target.folder);
    this.#changed.fire();
  }

  dispose(): void {
    this.#subscriptions.dispose();
    this.#changed.dispose();
  }

  #isPresent(): boolean {
    const status = this.folders.get(this.#target?.folder)?.status;
    return (
      status !== undefined &&
      status.capture === this.#target?.capture &&
      status.threadId === this.#target.thread
    );
  }

  #leave(folder: Folder): void {
    if (this.#target?.folder === folder.id) this.set(undefined);
  }
}
