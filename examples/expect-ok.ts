import type { Result } from "forkpoint";

/** Operations never throw: a failure is a value with a code, a cause and a next step. These examples stop at one. */
export function expectOk<Value>(result: Result<Value>): Value {
  if (result.ok) return result.value;
  const { code, message, hint = "" } = result.error;
  console.error(`${code}: ${message} ${hint}`);
  process.exit(1);
}
