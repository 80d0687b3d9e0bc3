import { useEffect, useState } from "preact/hooks";
import { type ErrorValue, toErrorValue } from "../../server/protocol/errors.ts";

let show: ((error: ErrorValue) => void) | undefined;

/** Shows the failure of something that the person asked for. */
export function report(error: unknown): void {
  const value = toErrorValue(error);
  if (value.code !== "cancelled") show?.(value);
}

/** The last failure that was reported, and a way to dismiss it. One component of a page shows it. */
export function useReported(): [ErrorValue | undefined, () => void] {
  const [error, setError] = useState<ErrorValue>();
  useEffect(() => {
    show = setError;
    return () => (show = undefined);
  }, []);
  return [error, () => setError(undefined)];
}
