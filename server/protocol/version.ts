/** The version of this build. A test keeps it equal to the package's. */
export const version = "0.1.0";

export function isNewer(candidate: string, than: string): boolean {
  return candidate.localeCompare(than, "en", { numeric: true }) > 0;
}
