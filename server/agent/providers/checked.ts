/** The one check of what a provider sent, so that nothing enters a thread which a later request could trip over. */

import { z } from "zod";
import type { AnswerBody, NativeAnswer } from "../../protocol/conversation.ts";
import { Failure } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import { type Model, type ModelRequest, ProviderFailure } from "./model.ts";

const tokens = z.number().int().nonnegative().nullable().catch(null);
const id = z.union([z.string(), z.number().transform(String)]).catch("");

const answerSchema = z.object({
  body: z.object({
    text: z.string(),
    calls: z.array(z.object({ id, name: z.string(), arguments: z.string() })),
    reasoning: z.string().optional(),
    native: z.custom<NativeAnswer>().optional(),
    cut: z.enum(["length", "interrupted"]).optional(),
  }),
  usage: z.object({ input: tokens, cached: tokens, output: tokens }),
});

export function checked(model: Model): Model {
  return async (request) => {
    let streamed = 0;
    const onProgress: ModelRequest["onProgress"] = (change) => {
      const text: unknown = change.type === "drafting" ? change.tool : change.delta;
      if (typeof text !== "string") return;
      streamed += text.length;
      if (streamed <= limits.answer) request.onProgress?.(change);
    };
    try {
      const answer = answerSchema.parse(await model({ ...request, onProgress }));
      requireWithinLimits(answer.body);
      if (JSON.stringify(answer.body).length > limits.messageBytes) throw answerTooLong();
      return answer;
    } catch (error) {
      if (error instanceof Failure || request.signal.aborted) throw error;
      const hint = "Nothing of it was applied. Check that the server speaks the chosen API, then retry.";
      throw new ProviderFailure(
        "fatal",
        "The model's answer does not have the shape that its API gives one.",
        hint,
      );
    }
  };
}

export function requireWithinLimits({ text, reasoning = "", calls }: AnswerBody): void {
  const size = calls.reduce(
    (sum, call) => sum + call.name.length + call.arguments.length,
    text.length + reasoning.length,
  );
  if (size > limits.answer || calls.length > limits.calls) throw answerTooLong();
}

export function answerTooLong(): ProviderFailure {
  return new ProviderFailure(
    "fatal",
    `The model's answer is over the limit of ${limits.answer.toLocaleString("en")} characters and ${limits.calls} calls.`,
    "Nothing of it was applied. Ask for the work in smaller parts.",
  );
}
