import type { turnOperations } from "../../protocol/operations/turns.ts";
import type { Handlers } from "../../workspace/context.ts";
import { addApprovalRule, approvalRules, removeApprovalRule } from "./approvals.ts";
import { edit, regenerate, rewind } from "./branch.ts";
import { conversation } from "./conversation.ts";
import { agentOptions } from "./hosted-options.ts";
import { checkModel, editorText, models } from "./models.ts";
import { resume } from "./resume.ts";
import { adoptTurns, cancel, retry, run } from "./run.ts";

/** Prompts to our own agent and to hosted ones, their alternatives, and the conversation that they make. */
export const turnHandlers: Handlers<typeof turnOperations> = {
  run,
  cancel,
  retry,
  rewind,
  edit,
  regenerate,
  conversation,
  models,
  agentOptions,
  resume,
  checkModel,
  approvalRules,
  addApprovalRule,
  removeApprovalRule,
  adoptTurns,
  editorText,
};
