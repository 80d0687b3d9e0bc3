import { expect, test } from "vitest";
import { decide } from "../../server/workspace/git/decide.ts";

/** On `main`, with nothing done since the last capture. */
const quiet = {
  lastBranch: "main",
  switchedFrom: null,
  branch: "main",
  moved: false,
  changedFiles: false,
  atCaptureCommit: true,
  oldFiles: "none",
  turnRunning: false,
};
const rewrote = { moved: true, changedFiles: true, atCaptureCommit: false };
const toFeature = { switchedFrom: "main", branch: "feature" };
const thereAndBack = { switchedFrom: "feature", branch: "main" };
const afterExactGoto = { oldFiles: "kept", atCaptureCommit: false };

test.for([
  ["a commit", {}, "unchanged", "same-branch", false],
  ["a pull", rewrote, "changed", "same-branch", false],
  [
    "a pull of what the folder had already",
    { ...rewrote, changedFiles: false },
    "new-base",
    "same-branch",
    false,
  ],
  ["a hard reset and its reversal", { moved: true }, "unchanged", "same-branch", false],
  ["a checkout of a commit", { ...rewrote, switchedFrom: "main" }, "changed", "same-branch", false],
  [
    "a detached HEAD that never had a branch",
    { ...rewrote, lastBranch: null, branch: null },
    "changed",
    "same-branch",
    false,
  ],
  ["a switch", { ...rewrote, ...toFeature }, "changed", "switched", true],
  [
    "a switch that brings what the folder had",
    { ...rewrote, ...toFeature, changedFiles: false },
    "new-base",
    "switched",
    true,
  ],
  ["a new branch", toFeature, "unchanged", "same-files", false],
  [
    "a switch by an agent in its turn",
    { ...rewrote, ...toFeature, turnRunning: true },
    "changed",
    "turn-running",
    false,
  ],
  ["a switch there and back", { ...thereAndBack, moved: true }, "unchanged", "round-trip", false],
  ["a switch there and back, and a pull", { ...thereAndBack, ...rewrote }, "changed", "round-trip", false],
  [
    "captured work committed on a branch, and a switch back",
    { ...thereAndBack, ...rewrote, atCaptureCommit: true },
    "changed",
    "left-work-behind",
    true,
  ],
  ["an edit after an exact goto", afterExactGoto, "unchanged", "same-branch", false],
  [
    "a pull that leaves the files of an exact goto",
    { ...afterExactGoto, moved: true },
    "unchanged",
    "same-branch",
    false,
  ],
  [
    "`git checkout .` after an exact goto",
    { ...afterExactGoto, oldFiles: "replaced", changedFiles: true },
    "restored",
    "same-branch",
    false,
  ],
  [
    "a switch to where the files of an exact goto belong",
    { ...afterExactGoto, ...toFeature, moved: true, atCaptureCommit: true },
    "unchanged",
    "joined-old-files",
    false,
  ],
  [
    "a switch elsewhere after an exact goto",
    { ...afterExactGoto, ...toFeature, ...rewrote },
    "changed",
    "switched",
    true,
  ],
])("%s", ([, facts, files, branch, switchesThread]) => {
  expect(decide({ ...quiet, ...facts })).toEqual({ files, branch, switchesThread });
});
