import * as z from "zod";
import { limits } from "../../protocol/limits.ts";
import { defineTool } from "./tool.ts";

export const forkThread = defineTool({
  name: "fork_thread",
  description:
    "Start a named thread from the present files and conversation, for the user to take up later. You stay " +
    "where you are, and nothing runs there. Use it when the user asks, or where the work could go two quite " +
    "different ways. You never need it as a backup.",
  parameters: {
    name: z.string().min(1).max(limits.name).optional().describe("What that thread is for, in a few words."),
  },
  async run({ name }, context) {
    return `The thread "${context.fork(name)}" starts from here. You go on in the thread that you were in.`;
  },
});
