/** Every code that an operation can fail with. A code, once released, keeps its meaning. */
export const errorCodes = [
  "agent_failed",
  "agent_missing",
  "cancelled",
  "config_pinned",
  "confirmation_required",
  "conflict",
  "disk_full",
  "egress_policy_unsupported",
  "fork_required",
  "git_busy",
  "git_failed",
  "git_missing",
  "remote_failed",
  "git_moved",
  "host_outdated",
  "host_unavailable",
  "internal",
  "invalid_argument",
  "io_failed",
  "limit_exceeded",
  "no_snapshot_boundary",
  "not_found",
  "provider_failed",
  "sandbox_required",
  "snapshot_restore_failed",
  "store_damaged",
  "store_too_new",
  "thread_busy",
  "unmatched_external_op",
] as const;

export type ErrorCode = (typeof errorCodes)[number];

export interface ErrorValue {
  code: ErrorCode;
  /** What went wrong, and why. */
  message: string;
  /** What to do next. */
  hint?: string;
}

export type Result<Value> = { ok: true; value: Value } | { ok: false; error: ErrorValue };

/** An expected failure. It is thrown inside a process and becomes an {@link ErrorValue} at its edge. */
export class Failure extends Error {
  override readonly name = "Failure";

  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly hint?: string,
  ) {
    super(message);
  }
}

export async function toResult<Value>(work: () => Value | Promise<Value>): Promise<Result<Value>> {
  try {
    return { ok: true, value: await work() };
  } catch (error) {
    return { ok: false, error: toErrorValue(error) };
  }
}

export function unwrap<Value>(result: Result<Value>): Value {
  if (result.ok) return result.value;
  throw new Failure(result.error.code, result.error.message, result.error.hint);
}

export function toErrorValue(error: unknown): ErrorValue {
  const { code, message, hint } = error instanceof Failure ? error : explain(error);
  return hint === undefined ? { code, message } : { code, message, hint };
}

export function isDiskFull(error: unknown): boolean {
  return toErrorValue(error).code === "disk_full";
}

/** The system's code for a failed call, such as `ENOENT`. */
export function systemCode(error: unknown): string | undefined {
  if (!(error instanceof Error) || error instanceof Failure || !("code" in error)) return undefined;
  return typeof error.code === "string" ? error.code : undefined;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

function explain(error: unknown): Failure {
  const code = systemCode(error);
  if (error instanceof Error && error.name === "AbortError") {
    return new Failure("cancelled", "The operation was cancelled.");
  }
  if (code === "ENOSPC" || code === "EDQUOT") {
    return new Failure(
      "disk_full",
      `The disk is full (${messageOf(error)}).`,
      "Free some space and try again.",
    );
  }
  if (code !== undefined && /^E[A-Z]+$/.test(code)) {
    return new Failure("io_failed", messageOf(error), "Check that path and its permissions, then try again.");
  }
  return new Failure(
    "internal",
    `Forkpoint hit a fault of its own: ${messageOf(error)}`,
    "Try again. If it repeats, report it with host.log from the store's directory.",
  );
}
