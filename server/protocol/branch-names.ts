/** Git's rules for the name of a branch, so that one can be checked as it is typed. */

// oxlint-disable-next-line no-control-regex -- git refuses them
const NOT_ALLOWED = /[\0- \x7f~^:?*[\\]|\.\.|@\{|\/\/|(^|\/)\.|\.lock(\/|$)|[./]$|^[-/]|^(HEAD|@|)$/;

/** Why a branch of this name cannot be made beside those that exist, if it cannot. */
export function newBranchFault(branch: string, existing: string[]): string | undefined {
  if (NOT_ALLOWED.test(branch)) return `Git does not allow "${branch}" as the name of a branch.`;
  const clash = existing.find(
    (other) => `${branch}/`.startsWith(`${other}/`) || other.startsWith(`${branch}/`),
  );
  return clash === undefined ? undefined : `The repository already has a branch "${clash}".`;
}
