/** Prints each operation's answer for a terminal. */

import type { operations } from "../../protocol/table.ts";
import { agentPrinters } from "./agents.ts";
import { capturePrinters } from "./captures.ts";
import { gitPrinters } from "./git.ts";
import { knowledgePrinters } from "./knowledge.ts";
import { navigationPrinters } from "./navigation.ts";
import { notePrinters } from "./notes.ts";
import type { Printers } from "./printer.ts";
import { reviewPrinters } from "./review.ts";
import { sandboxPrinters } from "./sandboxes.ts";
import { sharingPrinters } from "./sharing.ts";
import { storagePrinters } from "./storage.ts";
import { threadPrinters } from "./threads.ts";
import { turnPrinters } from "./turns.ts";

export const printers: Printers<typeof operations> = {
  ...capturePrinters,
  ...threadPrinters,
  ...navigationPrinters,
  ...turnPrinters,
  ...reviewPrinters,
  ...notePrinters,
  ...sandboxPrinters,
  ...knowledgePrinters,
  ...gitPrinters,
  ...sharingPrinters,
  ...agentPrinters,
  ...storagePrinters,
};
