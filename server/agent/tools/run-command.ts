import * as z from "zod";
import type { ToolResult } from "../../protocol/conversation.ts";
import { commandAllowed, rulesForCommand } from "../command-rules.ts";
import type { ApprovalRequest, CommandResult } from "../tool-environment.ts";
import { defineTool, external, requireApproval } from "./tool.ts";

const DEFAULT_SECONDS = 120;
const MAX_SECONDS = 3600;

export const runCommand = defineTool({
  name: "run_command",
  description:
    "Run a shell command in the project's root, and get its output and exit code. The user may be asked to " +
    "approve it. Each call starts a new shell with no input, so nothing interactive works, and whatever it " +
    "leaves running in the background is ended with it. Prefer the file tools for reading, searching and editing.",
  parameters: {
    command: z.string().min(1),
    network: z
      .boolean()
      .optional()
      .describe("Set this if the command needs the network, such as to install packages."),
    timeout_seconds: z
      .number()
      .positive()
      .optional()
      .describe(`${DEFAULT_SECONDS} by default, at most ${MAX_SECONDS}.`),
  },
  async run({ command, network = false, timeout_seconds = DEFAULT_SECONDS }, context) {
    const seconds = Math.min(timeout_seconds, MAX_SECONDS);
    const request: Omit<ApprovalRequest, "call"> = {
      title: network ? "Run this command, with the network?" : "Run this command?",
      subject: command,
      rules: rulesForCommand(command),
      allowedBy: (rules) => commandAllowed(command, rules),
    };
    const run = async (): Promise<ToolResult> => {
      const { signal, sandbox } = context;
      const onOutput = (text: string): void => context.onOutput(text);
      return describe(
        await sandbox.run({ command, network, timeoutMs: seconds * 1000, signal, onOutput }),
        seconds,
      );
    };
    if (network) return external(context, request, run);
    if (!context.sandbox.confined) await requireApproval(context, request);
    return run();
  },
});

function describe({ ended, exitCode, output }: CommandResult, seconds: number): ToolResult {
  const withEnd = (end: string): string =>
    `${output}${output === "" || output.endsWith("\n") ? "" : "\n"}[${end}]`;
  switch (ended) {
    case "exited":
      return { status: exitCode === 0 ? "ok" : "failed", output: withEnd(`Exit code ${exitCode}`) };
    case "timeout":
      return {
        status: "failed",
        output: withEnd(`Timed out after ${seconds} s, and was ended with all that it started`),
      };
    case "cancelled":
      return { status: "cancelled", output: withEnd("Cancelled by the user while it ran") };
  }
}
