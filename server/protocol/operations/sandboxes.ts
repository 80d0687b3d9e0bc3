import * as z from "zod";
import type { AttemptStatus, CheckResult, Comparison, StubReport } from "../comparison.ts";
import type { ConfinementInfo } from "../confinement.ts";
import { limits } from "../limits.ts";
import type { Provenance } from "../notes.ts";
import { answers, operation } from "../operation.ts";
import {
  agentParam,
  knowledgeParam,
  modelParam,
  modeParam,
  nameParam,
  pathParam,
  promptParam,
  targetParam,
  threadParam,
} from "../params.ts";
import type { SkippedPath } from "../snapshot.ts";
import type { HunkInfo } from "./review.ts";

export const sideBySideLimits = {
  /** Ways in one attempt, and threads in one comparison or check. */
  threads: 64,
  /** Forks of one attempt that run at once. */
  atOnce: 16,
  atOnceByDefault: 8,
} as const;

const commandParam = z.string().max(limits.label).regex(/\S/, "A command cannot be empty");
const several = <Item extends z.ZodType>(item: Item): z.ZodArray<Item> =>
  z.array(item).max(sideBySideLimits.threads);

const variantSchema = z.strictObject({
  name: nameParam.optional(),
  prompt: promptParam.optional(),
  agent: agentParam.optional(),
  model: modelParam.optional(),
  instructions: z.string().max(limits.prompt).optional(),
});

export type Variant = z.output<typeof variantSchema>;

export const sandboxOperations = {
  tryWays: operation({
    summary:
      "Run forks side by side in scratch sandboxes, one for each prompt, agent, model and variant, and compare them.",
    effect: "adds",
    params: {
      prompts: several(promptParam).describe("a prompt to try").optional(),
      agents: several(agentParam).describe("an agent to try each prompt with").optional(),
      models: several(modelParam).describe("a model to try each prompt with").optional(),
      variants: several(variantSchema)
        .describe("a way to try: {name, prompt, agent, model, instructions}")
        .optional(),
      from: targetParam.describe("the fork point; by default, now").optional(),
      check: commandParam.describe("a command that judges each result, such as `npm test`").optional(),
      limit: z.number().int().min(1).max(sideBySideLimits.atOnce).describe("how many run at once").optional(),
      knowledge: knowledgeParam.optional(),
      mode: modeParam.optional(),
      approve: z.boolean().describe("say yes to every question of these runs").optional(),
      yes: z.boolean().describe("run outside agents even where they cannot be confined").optional(),
    },
    value: answers<Comparison>(),
    cli: {
      verb: "try",
      arguments: ["prompts"],
      flags: { agents: "--agent", models: "--model", variants: "--variant" },
    },
  }),
  attempts: operation({
    summary: "Show where each of the ways being tried stands.",
    effect: "reads",
    params: {},
    value: answers<(AttemptStatus & { name: string })[]>(),
    cli: { verb: "attempts" },
  }),
  stopAttempt: operation({
    summary: "Stop one of the ways being tried, whether it waits, runs or is being checked.",
    effect: "adds",
    params: { thread: threadParam },
    value: answers<{ stopped: boolean }>(),
    cli: { verb: "stop", arguments: ["thread"] },
  }),
  compare: operation({
    summary: "Compare threads from their common fork point.",
    effect: "reads",
    params: {
      threads: several(threadParam)
        .describe("two or more threads; by default, the last ways tried")
        .optional(),
    },
    value: answers<Comparison>(),
    cli: { verb: "compare", arguments: ["threads"] },
    mcp: true,
  }),
  check: operation({
    summary: "Run a command on the files of threads or captures in a scratch sandbox, and keep the verdict.",
    effect: "adds",
    params: {
      command: commandParam.describe("such as `npm test`"),
      threads: several(targetParam).min(1).describe("the threads or captures to check"),
    },
    value: answers<(CheckResult & { thread: string })[]>(),
    cli: {
      verb: "check",
      arguments: ["command", "threads"],
      failed: (results) => results.some(({ exitCode }) => exitCode !== 0),
    },
  }),
  bisect: operation({
    summary:
      "Find the turn that made a command fail, and the fewest hunks of it that do, in scratch sandboxes.",
    effect: "adds",
    params: {
      command: commandParam.describe("such as `npm test`; exit code 125 says that a state cannot be judged"),
      thread: targetParam.describe("the thread or capture where it fails; by default, now").optional(),
      from: targetParam.describe("a capture where it should pass; by default, the thread's start").optional(),
      with: z
        .array(pathParam)
        .describe("lay the latest version of this file or folder over each older state")
        .optional(),
    },
    value: answers<Bisection>(),
    cli: { verb: "bisect", arguments: ["command", "thread"] },
  }),
  stubs: operation({
    summary: "Show which recorded operations a stub thread used, and which it left.",
    effect: "reads",
    params: { thread: threadParam.optional() },
    value: answers<StubReport>(),
    cli: { verb: "stubs", arguments: ["thread"] },
  }),
  sandboxes: operation({
    summary: "Show how scratch commands are confined here, and the left-out files that forks made.",
    effect: "reads",
    params: {},
    value: answers<SandboxOverview>(),
    cli: { verb: "sandboxes" },
  }),
};

export interface SandboxOverview {
  confinement: ConfinementInfo;
  pool: { inUse: number; idle: number };
  /** By thread name. `directory` holds those files, between turns, until the thread is dropped. */
  leftOut: { thread: string; directory: string; paths: SkippedPath[] }[];
}

export interface Bisection {
  /** `undecided`: states that exit with 125 hide which of several it is. */
  outcome: "found" | "passes" | "start_fails" | "flaky" | "undecided";
  /** The answer, in a sentence or two. */
  message: string;
  /** The first capture that fails, or the last capture of its turn. Null unless it was found. */
  capture: string | null;
  /** Who made that capture, and from which prompt. */
  culprit?: Provenance;
  /** The capture before it, or the one that its turn started from. */
  before?: string;
  /** How often the command ran to find the capture, and how often in all. */
  runs: number;
  totalRuns: number;
  /** The fewest of its hunks that cause the failure. `revert` takes their ids. What git changed has none. */
  hunks: HunkInfo[];
  /** What the failing command wrote. */
  output?: string;
}
