import { execFileSync } from "node:child_process";
import { appendFileSync, cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { commandLine } from "../built.ts";
import { bundle, projectRoot } from "../bundle.ts";
import { temporaryFolder } from "../files.ts";
import { duration, machine, markdownTable, timed, turnAbout } from "./measure.ts";
import { connect } from "./rpc-client.ts";

/**
 * Times `forkpoint hook` with a warm host against an empty Node process, taking turns.
 * Usage: npm run bench:hook [-- FOLDER], which is copied first. By default it is this project's `server/`.
 */

const ROUNDS = 60;

await bundle();
const base = temporaryFolder("bench");
const [folder, home] = [join(base, "project"), join(base, "home")];
cpSync(process.argv[2] ?? join(projectRoot, "server"), folder, { recursive: true, verbatimSymlinks: true });
execFileSync("git", ["init", "--quiet", folder]);
// Variables such as NODE_EXTRA_CA_CERTS slow every start of Node, and would flatter the ratio.
const env = { PATH: process.env.PATH, FORKPOINT_HOME: home };
const client = await connect(folder, home);
try {
  await client.call("capture", {});
  const edit = (): void => appendFileSync(join(folder, "edited.txt"), "a line\n");
  const events = [
    { title: "Prompt, nothing changed", name: "UserPromptSubmit" },
    { title: "After a tool that read a file", name: "PostToolUse" },
    { title: "After a tool that changed a file", name: "PostToolUse", before: edit },
    { title: "End of the turn, with its answer", name: "Stop" },
  ];
  const empty = { title: "Empty Node process", name: "", before: undefined };
  const medians = await turnAbout([empty, ...events], ROUNDS, ({ title, name, before }, round) => {
    const input = JSON.stringify({
      hook_event_name: name,
      session_id: "bench",
      prompt_id: `${round}`,
      cwd: folder,
      prompt: `Prompt ${round}`,
      tool_name: "Edit",
      tool_use_id: `${title} ${round}`,
      tool_input: { file_path: "edited.txt" },
      last_assistant_message: `Answer ${round}`,
    });
    const args = name ? [commandLine, "hook", "claude"] : ["-e", ""];
    before?.();
    return timed(() => execFileSync(process.execPath, args, { input, env }));
  });

  const { turns } = await client.call("conversation", {});
  if (turns.length < ROUNDS || turns.some(({ changed }) => changed !== 1))
    throw new Error("A turn was not captured.");
  const rows = Array.from(medians, ([{ title }, time]) => [
    title,
    duration(time),
    (time / (medians.get(empty) ?? Number.NaN)).toFixed(2),
  ]);
  console.log(`${markdownTable([["", "Median", "Ratio"], ...rows])}\n\n${ROUNDS} rounds. ${machine()}.`);
} finally {
  await client.stop();
  rmSync(base, { recursive: true, force: true });
}
