import { rmSync } from "node:fs";
import { Command } from "commander";
import { bundle } from "../bundle.ts";
import { temporaryFolder } from "../files.ts";
import { Trial } from "./kill/trial.ts";

/** The whole store is checked this often, and after the last kill. */
const AUDIT_EVERY = 50;

await new Command("npm run test:kill --")
  .description("Kill the host at random moments of random work, and check that nothing acknowledged is lost.")
  .option("--kills <count>", "how many hosts to kill", Number, 1000)
  .option("--seed <number>", "chooses the work and the delays", Number, 1)
  .action(run)
  .parseAsync();

async function run({ kills, seed }: { kills: number; seed: number }): Promise<void> {
  await bundle();
  const base = temporaryFolder("kill");
  console.error(`Working in ${base}, which is kept if a check fails.`);
  const trial = await Trial.start(base, seed);
  try {
    for (let kill = 1; kill <= kills; kill++) {
      await trial.workUntilKilled();
      if (kill % AUDIT_EVERY > 0 && kill < kills) continue;
      await trial.audit();
      console.error(`${kill} kills`);
    }
    const restored = await trial.restoreAll();
    const during = Array.from(trial.interrupted, ([name, count]) => `${count} in ${name}`).join(", ");
    console.log(`${kills} kills (${during}). All ${restored} acknowledged captures restored exactly.`);
  } finally {
    await trial.stop();
  }
  rmSync(base, { recursive: true });
}
