import * as z from "zod/mini";
import { imageTypes, limits } from "../limits.ts";
import { commonRequests, idSchema, pathSchema } from "./bridge.ts";
import type { ChatUpdate } from "./chat-state.ts";

const promptSchema = z.string().check(z.maxLength(limits.prompt));
const lineSchema = z.int().check(z.positive());

/** A file to send along, or some of its lines as they were when they were selected. */
const attachedSchema = z.strictObject({
  path: pathSchema,
  selected: z.optional(z.strictObject({ start: lineSchema, end: lineSchema, text: promptSchema })),
  /** A pasted image, for which `path` is only a name. */
  image: z.optional(z.strictObject({ type: z.enum(imageTypes), base64: z.string() })),
});

export type Attached = z.output<typeof attachedSchema>;

const branchShape = {
  thread: idSchema,
  turn: idSchema,
  chatOnly: z.optional(z.boolean()),
  agent: z.optional(idSchema),
};

export const chatRequests = {
  ...commonRequests,
  send: z.strictObject({
    text: promptSchema,
    attached: z.array(attachedSchema),
    /** What the button said, and of which place, so that a change meanwhile cannot send it elsewhere. */
    way: z.enum(["here", "background", "goto", "fork"]),
    folder: z.string().check(z.maxLength(limits.path)),
    thread: z.optional(idSchema),
    capture: z.optional(idSchema),
  }),
  stop: z.strictObject({ thread: z.optional(idSchema) }),
  retry: z.strictObject({ thread: idSchema }),
  rewind: z.strictObject(branchShape),
  edit: z.strictObject({ ...branchShape, text: promptSchema }),
  regenerate: z.strictObject(branchShape),
  regenerateWithModel: z.strictObject(branchShape),
  forkChatOnly: z.strictObject({ thread: idSchema, capture: idSchema }),
  answer: z.strictObject({ question: idSchema, approval: z.enum(["allow", "always", "deny"]) }),
  chooseModel: z.strictObject({}),
  chooseEffort: z.strictObject({}),
  /** Without a name, the person is asked. */
  chooseAgent: z.strictObject({ name: z.optional(idSchema) }),
  chooseOption: z.strictObject({ id: idSchema }),
  mentions: z.strictObject({ query: z.string().check(z.maxLength(limits.path)) }),
  /** Which turns to show: from this one on, or else the latest. */
  showFrom: z.strictObject({ turn: z.optional(z.int().check(z.nonnegative())) }),
  /** Shows the folder's own chat again. */
  follow: z.strictObject({}),
  /** By one of its buttons, or else without a choice. */
  closeNotice: z.strictObject({ button: z.optional(z.int().check(z.nonnegative())) }),
  openFolder: z.strictObject({}),
  manageTrust: z.strictObject({}),
};

export interface ChatPage {
  requests: typeof chatRequests;
  answers: {
    /** Whether the turn began. From then on its prompt is in the store. */
    send: boolean;
    edit: boolean;
    mentions: Attached[];
  };
  update: ChatUpdate;
}
