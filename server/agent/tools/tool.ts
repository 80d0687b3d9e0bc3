import * as z from "zod";
import type { Image, Message, ToolCall, ToolResult, ToolSchema } from "../../protocol/conversation.ts";
import { storeImage } from "../images.ts";
import type { ModelFacts } from "../providers/model.ts";
import type { ApprovalRequest, ToolEnvironment } from "../tool-environment.ts";

export interface Tool {
  name: string;
  schema(): ToolSchema;
  run(args: Record<string, unknown>, context: ToolContext): Promise<ToolResult>;
}

export interface ToolContext extends ToolEnvironment {
  call: ToolCall;
  facts: ModelFacts;
  /** The thread's messages so far, but for `earlierMessages`. */
  messages: readonly Message[];
  signal: AbortSignal;
  onOutput(text: string): void;
}

/** Ends a call early with what the model should be told. */
export class ToolError extends Error {
  constructor(
    readonly status: "failed" | "refused",
    message: string,
    readonly details: Pick<ToolResult, "notes"> = {},
  ) {
    super(message);
  }
}

/** Old threads keep the schema that they pinned, so a parameter may be added but never renamed or removed. */
export function defineTool<Shape extends z.ZodRawShape>(tool: {
  name: string;
  description: string;
  parameters: Shape;
  run(
    args: z.output<z.ZodObject<Shape>>,
    context: ToolContext,
  ): Promise<string | Omit<ToolResult, "status"> | ToolResult>;
}): Tool {
  const { name, description } = tool;
  const parameters = z.object(tool.parameters);
  return {
    name,
    schema() {
      const { $schema: _, ...schema } = z.toJSONSchema(parameters, {
        io: "input",
        override: dropIntegerBounds,
      });
      return { name, description, parameters: schema };
    },
    async run(args, context) {
      const parsed = parameters.safeParse(asMeant(args, parameters));
      if (!parsed.success)
        throw new ToolError("failed", `Invalid arguments.\n${z.prettifyError(parsed.error)}`);
      const result = await tool.run(parsed.data, context);
      return { status: "ok", ...(typeof result === "string" ? { output: result } : result) };
    },
  };
}

/** Returns only once the person, a saved rule or the run itself has allowed it. */
export async function requireApproval(
  context: ToolContext,
  request: Pick<ApprovalRequest, "title" | "subject"> & Partial<ApprovalRequest>,
): Promise<void> {
  const answer = await context.approve({
    call: context.call.id,
    rules: [],
    allowedBy: () => false,
    ...request,
  });
  context.signal.throwIfAborted();
  if (answer === "allowed") return;
  throw new ToolError(
    "refused",
    answer === "denied"
      ? "Refused: the user denied this call. Do not reach the same end another way; go on without it, or ask them."
      : "Refused: this call needs the user's approval, and nobody is there to ask. Go on without it, and say what you left undone.",
  );
}

export function showImage({ facts, images }: ToolContext, bytes: Buffer, path?: string): Image {
  if (facts.images === false)
    throw new ToolError("failed", "That is an image, and you cannot be shown images.");
  return storeImage(images, bytes, path);
}

/** Answers an external operation from the record on a stub thread. Elsewhere it asks, then goes live. */
export async function external(
  context: ToolContext,
  request: Parameters<typeof requireApproval>[1],
  live: () => Promise<ToolResult>,
): Promise<ToolResult> {
  if (context.stubs) return context.stubs.answer(context.call);
  await requireApproval(context, request);
  const result = await live();
  return result.status === "cancelled" ? result : { ...result, external: true };
}

/** Models write null for a parameter that they mean to leave out, and put numbers and booleans in quotes. */
function asMeant(args: Record<string, unknown>, parameters: z.ZodType): Record<string, unknown> {
  const meant = Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null));
  for (const { code, path } of parameters.safeParse(meant).error?.issues ?? []) {
    const name = String(path[0]);
    const value = meant[name];
    if (
      code === "invalid_type" &&
      typeof value === "string" &&
      /^((0|[1-9]\d*)(\.\d+)?|true|false)$/i.test(value)
    )
      meant[name] = JSON.parse(value.toLowerCase());
  }
  return meant;
}

function dropIntegerBounds({ jsonSchema }: { jsonSchema: { maximum?: number } }): void {
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
}
