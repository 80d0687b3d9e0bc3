import { Failure } from "./errors.ts";

const MiB = 1024 * 1024;

/** Bounds on input, each set well above real use. */
export const limits = {
  /** Files captured in one workspace. */
  files: 1_000_000,
  /** Bytes in one captured file, unless `FORKPOINT_MAX_FILE_MB` sets another cap. */
  fileBytes: 50 * MiB,
  /** Bytes in one message from a client, and in one event of a model's stream. */
  messageBytes: 16 * MiB,
  /** Characters in a model's answer, with its reasoning and its calls. */
  answer: 2_000_000,
  /** Tool calls in one answer. */
  calls: 500,
  /** Images that go with one prompt, or with one tool's result. */
  images: 10,
  /** Bytes in an image. */
  imageBytes: 5 * MiB,
  /** Pixels along either side of an image. */
  imageSide: 8000,
  /** Tools that a model is offered. */
  tools: 128,
  /** Bytes in one message from a hosted agent. */
  agentMessageBytes: 64 * MiB,
  /** Bytes in the record of one shared thread, without its files and messages. */
  sharedRecordBytes: 32 * MiB,
  /** Threads that one store shares. */
  sharedThreads: 10_000,
  /** Characters in a text to purge. */
  secret: 4096,
  /** Characters in a prompt or in instructions. */
  prompt: 1_000_000,
  /** Characters in a note. */
  note: 100_000,
  /** Characters in a label or a reason. */
  label: 10_000,
  /** Characters in a thread's name. */
  name: 200,
  /** Characters in a path. */
  path: 4096,
} as const;

export function limitExceeded(what: string, limit: number, hint: string): Failure {
  return new Failure("limit_exceeded", `${what} is over the limit of ${limit.toLocaleString("en")}.`, hint);
}

export const imageTypes = ["image/png", "image/jpeg", "image/gif", "image/webp"] as const;

export function isImagePath(path: string): boolean {
  return /\.(png|jpe?g|gif|webp)$/i.test(path);
}
