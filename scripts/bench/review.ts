/**
 * Times Keep, Undo and typing among 500 pending hunks, and bisecting 100 turns against its check's own runs.
 * Usage: npm run bench:review [-- FOLDER], which is copied first. By default it is this project's `server/`.
 */
import { execFileSync } from "node:child_process";
import { appendFileSync, cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { commandLine } from "../built.ts";
import { projectRoot } from "../bundle.ts";
import { writeSettings } from "../editor/profile.ts";
import { installTemporarily } from "../editor/temporary.ts";
import { duration, machine, markdownTable, timed, turnAbout } from "./measure.ts";
import { measureTyping } from "./review/typing.ts";
import { connect } from "./rpc-client.ts";

const [FILES, HUNKS_IN_EACH, ROUNDS, TURNS] = [100, 5, 30, 100];
const TYPED = "reviewed/typed.js";
const CHECK = "sleep 1; ! grep -q BUG turns.txt";

const { installation, remove } = await installTemporarily();
const { root, home } = installation.profile;
const folder = join(root, "project");
await writeSettings(installation.profile, { "files.autoSave": "off" });
cpSync(process.argv[2] ?? join(projectRoot, "server"), folder, { recursive: true, verbatimSymlinks: true });
const client = await connect(folder, home);
try {
  const rows = [...(await measureReview()), await measureBisect()];
  console.log(`${markdownTable([["", "Time", "Ratio"], ...rows])}\n\n${machine()}.`);
} finally {
  await client.stop();
  await remove();
}

/** A turn of an agent in a terminal. */
function turn(prompt: string, work: () => void): void {
  const report = (name: string): unknown =>
    execFileSync(process.execPath, [commandLine, "hook", "claude"], {
      input: JSON.stringify({
        hook_event_name: name,
        session_id: "bench",
        prompt_id: prompt,
        cwd: folder,
        prompt,
      }),
      env: { PATH: process.env.PATH, FORKPOINT_HOME: home },
    });
  report("UserPromptSubmit");
  work();
  report("Stop");
}

async function measureReview(): Promise<string[][]> {
  const writeAll = (isChanged: boolean): void => {
    for (let file = 0; file < FILES; file++) {
      const lines = Array.from(
        { length: HUNKS_IN_EACH * 60 },
        (_, line) => `export const v${file}_${line} = ${isChanged && line % 60 === 30};\n`,
      );
      writeFileSync(join(folder, file === 0 ? TYPED : `reviewed/${file}.js`), lines.join(""));
    }
  };
  mkdirSync(join(folder, "reviewed"));
  writeAll(false);
  cpSync(join(folder, TYPED), join(folder, "reviewed/plain.js"));
  await client.call("capture", {});
  turn("Change them all", () => writeAll(true));
  const { hunks } = await client.call("review", {});
  if (hunks.length !== FILES * HUNKS_IN_EACH) throw new Error(`${hunks.length} hunks are pending.`);
  const files = { pending: TYPED, plain: "reviewed/plain.js", line: 31 };
  const typing = await measureTyping(installation, folder, files);
  const next = (): { hunks: string[] } => ({ hunks: [hunks.pop()?.id ?? ""] });
  const typed = (round: number): string =>
    Buffer.from(`${round}\n${readFileSync(join(folder, TYPED), "utf8")}`).toString("base64");
  const steps: Record<string, (round: number) => Promise<unknown>> = {
    "Capturing one changed file": () => {
      appendFileSync(join(folder, "edited.txt"), "a line\n");
      return client.call("capture", {});
    },
    "Keeping one hunk": () => client.call("accept", next()),
    "Undoing one hunk": () => client.call("reject", next()),
    "Listing all hunks": () => client.call("review", { brief: true }),
    "Placing a file's hunks after typing": (round) =>
      client.call("review", { paths: [TYPED], unsaved: typed(round) }),
  };
  const medians = await turnAbout(Object.entries(steps), ROUNDS, ([, step], round) =>
    timed(() => step(round)),
  );
  const [capture = Number.NaN] = medians.values();
  return [
    ...Array.from(medians, ([[title], time]) => [title, duration(time), (time / capture).toFixed(2)]),
    ...typing,
  ];
}

async function measureBisect(): Promise<string[]> {
  for (let at = 1; at <= TURNS; at++)
    turn(`Turn ${at}`, () => appendFileSync(join(folder, "turns.txt"), at === 37 ? "BUG\n" : "fine\n"));
  const started = performance.now();
  const { culprit, totalRuns } = await client.call("bisect", { command: CHECK });
  const time = performance.now() - started;
  if (culprit?.prompt !== "Turn 37") throw new Error("Another turn was blamed.");
  const own = await timed(() => {
    for (let run = 0; run < totalRuns; run++) execFileSync("bash", ["-c", `${CHECK}; true`], { cwd: folder });
  });
  return [
    `Bisecting ${TURNS} turns, beside its ${totalRuns} runs alone`,
    duration(time),
    (time / own).toFixed(2),
  ];
}
