import type * as vscode from "vscode";
import type { Owner } from "../../server/protocol/operations/sharing.ts";
import type { ThreadInfo } from "../../server/protocol/views.ts";
import type { Folder } from "../folders/folder.ts";
import type { Folders } from "../folders/folders.ts";
import { setting } from "../settings.ts";
import type { TreeSource } from "../tree-view.ts";
import { arrange, type Entry } from "./arrange.ts";
import { itemOf } from "./items.ts";
import {
  type CaptureGroup,
  type CaptureRow,
  groupCaptures,
  type InheritedRow,
  type Placed,
  type Row,
  type ThreadRow,
} from "./rows.ts";

/** Rows in the first page of threads, captures or files. Each further page doubles what is shown. */
const PAGE = 100;

/** The rows of the Threads view. It holds only what is shown; the host has the truth. */
export class ThreadRows implements TreeSource<Row> {
  showsAbandoned = false;
  readonly #limits = new Map<string, number>();

  constructor(private readonly folders: Folders) {}

  showMore(list: string): void {
    this.#limits.set(list, this.#limit(list) * 2);
  }

  /** A thread's row, on a page that is shown. Undefined if the view hides it. */
  locate(folder: Folder, thread: string): ThreadRow | undefined {
    const top = this.folders.all.length > 1 ? folderRow(folder) : undefined;
    const foreign = folder.threads.some(({ id }) => id === thread) ? undefined : folder.elsewhere.get(thread);
    const owner = folder.owners.find(({ name }) => name === foreign?.owner);
    if (foreign && owner) {
      const group = ownerRow(folder, top, owner);
      const later = [...folder.elsewhere.values()].filter(
        (other) => other.owner === owner.name && other.updated >= foreign.updated,
      );
      while (later.length > this.#limit(group.id)) this.showMore(group.id);
      return threadRow(folder, group, foreign);
    }
    const { recent, earlier } = this.#arrange(folder);
    const has = (ways: Entry): boolean => ways.some(({ id }) => id === thread);
    const parent = earlier.some(has) ? earlierRow(folder, top, earlier) : top;
    const list = parent?.type === "earlier" ? earlier : recent;
    const index = list.findIndex(has);
    const [ways, info] = [list[index], folder.thread(thread)];
    if (!ways || !info) return undefined;
    while (index >= this.#limit(parent?.id ?? folder.id)) this.showMore(parent?.id ?? folder.id);
    return threadRow(folder, ways.length > 1 ? waysRow(folder, parent, ways) : parent, info);
  }

  itemOf(row: Row): vscode.TreeItem {
    return itemOf(row, this.folders.get(row.folder));
  }

  async childrenOf(row?: Row): Promise<Row[]> {
    if (!row && this.folders.all.length > 1) return this.folders.all.map(folderRow);
    const folder = row ? this.folders.get(row.folder) : this.folders.all[0];
    // Until the first capture the view shows its welcome, and asks for nothing that would make a store.
    if (!folder?.status?.capture) return [];
    switch (row?.type) {
      case undefined:
      case "folder": {
        const { recent, earlier } = this.#arrange(folder);
        const owners = folder.owners.map((owner) => ownerRow(folder, row, owner));
        return [
          ...this.#threadRows(folder, row, recent),
          ...(earlier.length > 0 ? [earlierRow(folder, row, earlier)] : []),
          ...this.#paged(owners, { id: `${folder.id}/owners`, folder: folder.id }, "Show more people"),
        ];
      }
      // What was dropped is a large part of why a thread is shared, so it always shows.
      case "owner":
        return this.#threadRows(
          folder,
          row,
          (await folder.threadsOf(row.owner.name)).filter(({ folded }) => !folded).map((thread) => [thread]),
        );
      case "earlier":
        return this.#threadRows(folder, row, row.entries);
      case "ways":
        return row.ways.map((info) => threadRow(folder, row, info));
      case "inherited":
        return [
          ...row.groups.map((group) => captureRow(row, group)),
          ...(row.more ? [moreRow(row.more, "Show earlier captures")] : []),
        ];
      case "thread":
        return this.#captureRows(folder, row);
      case "capture":
        return this.#detailRows(folder, row);
      default:
        return [];
    }
  }

  #arrange({ threads }: Folder): ReturnType<typeof arrange> {
    const { recent, earlier } = arrange(threads, this.showsAbandoned, setting("idleDays"));
    // The current thread is never left to a later page.
    const late = recent.findIndex((ways, index) => index >= PAGE && ways.some(({ current }) => current));
    if (late >= 0) recent.unshift(...recent.splice(late, 1));
    return { recent, earlier };
  }

  #threadRows(folder: Folder, parent: Row | undefined, entries: Entry[]): Row[] {
    const rows = entries.map((ways) =>
      ways.length > 1 ? waysRow(folder, parent, ways) : threadRow(folder, parent, ways[0]),
    );
    return this.#paged(rows, parent ?? { id: folder.id, folder: folder.id }, "Show more threads");
  }

  async #captureRows(folder: Folder, row: ThreadRow): Promise<Row[]> {
    const limit = this.#limit(row.id);
    const latest = await folder.call("forkPoints", { thread: row.thread, limit: limit + 1 });
    // Captures newer than the thread's row wait for the redraw that they are about to cause.
    const points = latest.slice(0, latest.findLastIndex(({ id }) => id === row.info.tip) + 1 || undefined);
    const position = folder.status?.capture ?? null;
    const groups = groupCaptures(points.slice(-limit), position);
    const more = latest.length > limit ? row : undefined;
    const past = row.info.parent === null ? -1 : groups.findIndex(({ info }) => info.thread !== row.thread);
    if (past < 0)
      return [
        ...groups.map((group) => captureRow(row, group)),
        ...(more ? [moreRow(row, "Show earlier captures")] : []),
      ];
    const inherited: Row = {
      ...under(row, "inherited"),
      type: "inherited",
      thread: row.thread,
      groups: groups.slice(past),
      more,
    };
    return [...groups.slice(0, past).map((group) => captureRow(row, group)), inherited];
  }

  async #detailRows(folder: Folder, row: CaptureRow): Promise<Row[]> {
    const { files } = await folder.call("show", { target: row.capture });
    const fileRows = files.map(
      (file): Row => ({ ...under(row, `file/${file.path}`), ...file, type: "file" }),
    );
    const forks = row.forks
      .filter(({ alternativeOf }) => !alternativeOf)
      .flatMap(({ id }) => folder.thread(id) ?? []);
    const links = [...forks, ...alternativesOf(folder, row)]
      .filter(({ id, status }) => id !== row.thread && (status !== "abandoned" || this.showsAbandoned))
      .map(
        (info): Row => ({ ...under(row, info.id), type: "link", thread: info.id, capture: undefined, info }),
      );
    const inner = row.inner.map((group) => captureRow(row, group));
    return [...links, ...this.#paged(fileRows, row, "Show more files"), ...inner];
  }

  #paged(rows: Row[], list: Placed, label: string): Row[] {
    const limit = this.#limit(list.id);
    return rows.length > limit ? [...rows.slice(0, limit), moreRow(list, label)] : rows;
  }

  #limit(list: string): number {
    return this.#limits.get(list) ?? PAGE;
  }
}

/** The threads that hold another version of a row's turn. */
function alternativesOf(folder: Folder, { info }: CaptureRow): ThreadInfo[] {
  if (info.kind !== "turn" || info.turn === undefined) return [];
  return folder.threads.filter(({ alternativeOf }) => alternativeOf === info.turn);
}

function folderRow({ id }: Folder): Row {
  return { type: "folder", id, folder: id };
}

function earlierRow({ id }: Folder, parent: Row | undefined, entries: Entry[]): Row {
  return { type: "earlier", id: `${id}/earlier`, folder: id, parent, entries };
}

function waysRow({ id }: Folder, parent: Row | undefined, ways: Entry): Row {
  return {
    type: "ways",
    id: `${parent?.id ?? id}/ways/${ways[0].settings.attempt}`,
    folder: id,
    thread: ways[0].id,
    parent,
    ways,
  };
}

function ownerRow({ id }: Folder, parent: Row | undefined, owner: Owner): Row {
  return { type: "owner", id: `${id}/owner/${owner.name}`, folder: id, parent, owner };
}

function threadRow(folder: Folder, parent: Row | undefined, info: ThreadInfo): ThreadRow {
  // A new id on becoming current makes the view open the row, and close the one that was.
  const id = `${parent?.type === "owner" ? parent.id : folder.id}/${info.id}${info.current ? "/current" : ""}`;
  const attempt = folder.attempts.find(({ thread }) => thread === info.id);
  return { type: "thread", id, parent, folder: folder.id, thread: info.id, info, attempt };
}

function captureRow(parent: ThreadRow | CaptureRow | InheritedRow, group: CaptureGroup): CaptureRow {
  const { id } = group.info;
  return { ...under(parent, id), ...group, type: "capture", thread: parent.thread, capture: id };
}

function moreRow({ id, folder }: Placed, label: string): Row {
  return { type: "more", id: `${id}/more`, folder, list: id, label };
}

function under(parent: Row, name: string): Placed {
  const { folder, thread, capture } = parent;
  return { id: `${parent.id}/${name}`, parent, folder, thread, capture };
}
