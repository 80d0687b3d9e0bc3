import * as vscode from "vscode";
import { coalesced } from "./coalesced.ts";

/** Gives a tree its rows. A row's id is the same for as long as the row stands for the same thing. */
export interface TreeSource<Row> {
  /** Without a parent, the rows at the top. */
  childrenOf(parent?: Row): Promise<Row[]>;
  itemOf(row: Row): vscode.TreeItem;
}

/** A row as it was last read. */
interface TreeNode<Row> {
  /** The editor knows a row by this object, so it is kept for as long as the id is. */
  row: Row;
  item: vscode.TreeItem;
  /** The item as text, to compare it by. */
  json: string;
}

/** The open part of a tree, by the ids of its rows. */
interface TreeContent<Row> {
  nodes: Map<string, TreeNode<Row>>;
  children: Map<string, { rows: Row[]; error?: unknown }>;
}

const ROOT = "";

/**
 * One of the side bar's trees. Told that a row has changed, the editor forgets all the rows below it until it has
 * fetched them again. They stay on screen meanwhile, but a click on one reaches its command without the row. So a
 * tree reads from the host first, names only the rows that differ, and answers the editor from memory.
 */
export class Tree<Row extends { id: string; parent?: Row }> implements vscode.Disposable {
  readonly view: vscode.TreeView<Row>;
  readonly #selected = new vscode.EventEmitter<Row>();
  readonly onDidSelect = this.#selected.event;

  readonly #changed = new vscode.EventEmitter<Row[] | undefined>();
  readonly #reload = coalesced(() => this.#readAndRedraw());
  #content: TreeContent<Row> = { nodes: new Map(), children: new Map() };
  /** The rows that were opened or closed. Any other is as its item says. */
  readonly #isOpen = new Map<string, boolean>();
  /** The editor also reports an empty selection for a click on a row that it is fetching again. */
  #isSelectionUnknown = false;

  /** `name` is the view's id after `forkpoint.`. */
  constructor(
    name: string,
    private readonly source: TreeSource<Row>,
  ) {
    this.view = vscode.window.createTreeView<Row>(`forkpoint.${name}`, {
      treeDataProvider: {
        onDidChangeTreeData: this.#changed.event,
        getTreeItem: (row) => (this.#content.nodes.get(row.id) ?? this.#nodeOf(row)).item,
        getChildren: (row) => this.#childrenOf(row?.id ?? ROOT),
        getParent: (row) => row.parent,
      },
    });
    this.view.onDidExpandElement(({ element }) => this.#isOpen.set(element.id, true));
    this.view.onDidCollapseElement(({ element }) => this.#isOpen.set(element.id, false));
    this.view.onDidChangeSelection(() => this.#reportSelection());
    this.view.onDidChangeVisibility(() => this.refresh());
    // A tree that is unfolded for the first time has no height, and so no rows, until the editor next sets its
    // message, which is two seconds later.
    const unfolding = this.view.onDidChangeVisibility(() => {
      unfolding.dispose();
      this.view.message ||= "";
    });
  }

  /** A hidden tree reads nothing until it is shown. */
  refresh(): void {
    if (this.view.visible) void this.#reload();
  }

  async reveal(row: Row, options?: Parameters<vscode.TreeView<Row>["reveal"]>[1]): Promise<void> {
    await this.#reload();
    await this.view.reveal(row, options);
  }

  dispose(): void {
    for (const each of [this.view, this.#changed, this.#selected]) each.dispose();
  }

  async #childrenOf(id: string): Promise<Row[]> {
    this.#isOpen.set(id, true);
    if (!this.#content.children.has(id)) await this.#reload();
    setImmediate(() => this.#isSelectionUnknown && this.#reportSelection());
    const { rows = [], error } = this.#content.children.get(id) ?? {};
    if (error) throw error;
    return rows;
  }

  #reportSelection(): void {
    const [row] = this.view.selection;
    this.#isSelectionUnknown = !row;
    if (row) this.#selected.fire(row);
  }

  async #readAndRedraw(): Promise<void> {
    const before = this.#content;
    const now: TreeContent<Row> = { nodes: new Map(), children: new Map() };
    await this.#read(now, undefined);
    this.#content = now;
    const changed = listDiffers(before, now, ROOT) ? undefined : changedRows(before, now, ROOT);
    if (changed?.length !== 0) this.#changed.fire(changed);
  }

  async #read(content: TreeContent<Row>, parent: Row | undefined): Promise<void> {
    const readRow = async (row: Row): Promise<Row> => {
      const node = this.#nodeOf(row);
      content.nodes.set(row.id, node);
      const state = node.item.collapsibleState;
      const isOpen = this.#isOpen.get(row.id) ?? state === vscode.TreeItemCollapsibleState.Expanded;
      if (state && isOpen) await this.#read(content, row);
      return node.row;
    };
    const id = parent?.id ?? ROOT;
    try {
      const rows = await this.source.childrenOf(parent);
      content.children.set(id, { rows: await Promise.all(rows.map(readRow)) });
    } catch (error) {
      content.children.set(id, { rows: [], error });
    }
  }

  #nodeOf(row: Row): TreeNode<Row> {
    const item = Object.assign(this.source.itemOf(row), { id: row.id });
    return { row: this.#content.nodes.get(row.id)?.row ?? row, item, json: JSON.stringify(item) };
  }
}

/** The topmost rows below `id` that look different or have other children. */
function changedRows<Row extends { id: string }>(
  before: TreeContent<Row>,
  now: TreeContent<Row>,
  id: string,
): Row[] {
  return (before.children.get(id)?.rows ?? []).flatMap((row) =>
    before.nodes.get(row.id)?.json !== now.nodes.get(row.id)?.json || listDiffers(before, now, row.id)
      ? [row]
      : changedRows(before, now, row.id),
  );
}

/** A list that was never read has nothing to redraw. One that has closed differs, so that the editor asks again. */
function listDiffers<Row>(before: TreeContent<Row>, now: TreeContent<Row>, id: string): boolean {
  const [old, rows] = [before.children.get(id)?.rows, now.children.get(id)?.rows];
  return old !== undefined && (old.length !== rows?.length || old.some((row, index) => row !== rows[index]));
}
