import { appendFileSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { format } from "node:util";

const MAX_BYTES = 1024 * 1024;

/** A detached process has no terminal, so what it says of its faults goes to `host.log` in the store. */
export function logTo(storeDirectory: string): void {
  const path = join(storeDirectory, "host.log");
  console.error = (...parts: unknown[]): void => {
    try {
      if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_BYTES) truncateSync(path);
      appendFileSync(path, `${new Date().toISOString()} ${format(...parts)}\n`, { mode: 0o600 });
    } catch {
      // A full disk or a missing store is reported by the operation that met it.
    }
  };
  process.on("unhandledRejection", (error) => console.error("Unhandled:", error));
  process.on("uncaughtException", (error) => {
    console.error("The host stopped:", error);
    process.exit(1);
  });
}
