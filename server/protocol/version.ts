/** The version of this build. A test keeps it equal to the package's. */
export const version = "0.1.0";

export function isNewer(candidate: string, than: string): boolean {
  // Comparing by locale loads ICU, which a hook cannot afford in the usual case.
  return candidate !== than && candidate.localeCompare(than, "en", { numeric: true }) > 0;
}
