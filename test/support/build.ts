import { bundle } from "../../scripts/bundle.ts";

export async function setup() {
  // A whole run has built everything already, and the editor's suite is using it.
  if (!process.env.FORKPOINT_TEST_VSIX) await bundle();
}
