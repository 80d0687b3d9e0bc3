import { expect, onTestFinished } from "vitest";
import { startModel } from "./model.ts";
import { project } from "./project.ts";

/** A project whose agent talks to a scripted model. The test fails if that was ever sent a malformed history. */
export async function withModel(
  files: Parameters<typeof project>[0] = {},
  options: Parameters<typeof project>[1] = {},
) {
  const model = await startModel();
  onTestFinished(async () => {
    await model.close();
    expect(model.rejected).toEqual([]);
  });
  const p = await project(files, { ...options, env: { ...model.env, ...options.env } });
  return {
    ...p,
    model,
    /** The latest request to the model. */
    last: () => model.requests[model.requests.length - 1],
    /** Runs a turn in which the model makes these calls at once, and gives what it was told of each. */
    async results(calls: object[], params = {}) {
      model.script({ calls }, "Done.");
      await p.ok.run({ prompt: "Go.", ...params });
      return model.requests[model.requests.length - 1].results;
    },
  };
}

/** Has the agent of a thread make these calls in one batch, and gives what it was told. */
export const act = (p, thread: string, calls: object[], more = {}) => p.results(calls, { thread, ...more });
