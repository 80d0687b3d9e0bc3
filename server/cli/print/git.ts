import type { gitOperations } from "../../protocol/operations/git.ts";
import { count } from "../../protocol/phrases.ts";
import { changeLine, section, threadName } from "./phrases.ts";
import type { Printers } from "./printer.ts";
import { line, lines, plain, style } from "./style.ts";

export const gitPrinters: Printers<typeof gitOperations> = {
  exportBranch: ({ branch, base, commits, files, untracked }) =>
    lines(
      `Made the branch ${threadName(branch)}${base ? ` from ${commit(base)}` : ""}, with ${count(commits.length, "commit")}.`,
      ...commits.map(({ id, subject }) => `  ${commit(id)} ${line(subject)}`),
      section(`It changes ${count(files.length, "file")}:`, files, changeLine),
      section("Git did not track these, so check that they belong:", untracked, line),
    ),
  describe: ({ title, body }) => plain(`# ${title}\n\n${body}`).trimEnd(),
  exportPatch({ base64 }) {
    const bytes = Buffer.from(base64, "base64");
    return process.stdout.isTTY ? plain(bytes.toString()).trimEnd() : bytes;
  },
};

function commit(id: string): string {
  return style.yellow(id.slice(0, 7));
}
