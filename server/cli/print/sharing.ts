import type { sharingOperations } from "../../protocol/operations/sharing.ts";
import { count } from "../../protocol/phrases.ts";
import { section, threadName } from "./phrases.ts";
import type { Printers } from "./printer.ts";
import { line, lines } from "./style.ts";

export const sharingPrinters: Printers<typeof sharingOperations> = {
  share: ({ thread, remote, changed }) =>
    changed
      ? `Shared ${threadName(thread)} on ${line(remote)}. Teammates get it with \`forkpoint fetch\`.`
      : `${line(remote)} has all of ${threadName(thread)} already.`,
  unshare: ({ thread, remote, changed }) =>
    changed
      ? `Withdrew ${threadName(thread)} from ${line(remote)}. Whoever has forked it keeps their copy.`
      : `${threadName(thread)} is not shared on ${line(remote)}.`,
  fetch: ({ remote, threads, withdrawn, refused }) =>
    lines(
      section(`Fetched ${count(threads.length, "thread")} from ${line(remote)}:`, threads, ({ name }) =>
        threadName(name),
      ) || `Nothing new on ${line(remote)}.`,
      withdrawn > 0 && `Withdrawn by their owners: ${count(withdrawn, "thread")}.`,
      section("Refused:", refused, ({ owner, reason }) => line(`${owner}: ${reason}`, 400)),
    ),
};
