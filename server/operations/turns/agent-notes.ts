import type { FileNote, Notes } from "../../agent/surroundings.ts";
import type { Thread } from "../../history/thread.ts";
import { Failure } from "../../protocol/errors.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { OpenTurn } from "./begin-turn.ts";

export function notesFor(_workspace: Workspace, _turn: Pick<OpenTurn, "running" | "site" | "thread">): Notes {
  return {
    inFile: () => Promise.resolve([]),
    add: () => Promise.reject(new Failure("not_found", "This build has no notes.")),
  };
}

export function fewNotes(_workspace: Workspace, _thread: Thread): Promise<FileNote[]> {
  return Promise.resolve([]);
}
