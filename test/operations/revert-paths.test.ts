import { expect, test } from "vitest";
import { playing } from "../agents/events.ts";
import { failure, project } from "../support/project.ts";

/** A turn that changes a line of `a.txt` in two steps, and adds two files. */
async function afterTurn() {
  const p = await project({ "a.txt": "one\r\n// note\r\nthree\r\n" });
  await p.ok.capture();
  const claude = playing(p, "claude");
  await claude.prompt("Work");
  await claude.write("a.txt", "1\r\n// note\r\nthree\r\n");
  p.write({ "a.txt": "ONE\r\n// note\r\nthree\r\n", "lib/b.txt": "b\n", "c.txt": "c\n" });
  return { ...p, turn: await claude.end() };
}

test("revert takes back only the files and folders that are named", async () => {
  const p = await afterTurn();
  expect((await p.cli("revert", p.turn, "a.txt", "lib")).code).toBe(0);
  expect(p.files()).toEqual({ "a.txt": "one\r\n// note\r\nthree\r\n", "c.txt": "c\n" });
  expect((await failure(p.workspace.revert({ turn: p.turn, paths: ["other.txt"] }))).code).toBe("not_found");
});

test("where a later edit is in the way, revert refuses or writes one set of markers, which undo takes away", async () => {
  const p = await afterTurn();
  const edited = "ONE\r\n// reworded\r\nthree\r\n";
  p.write({ "a.txt": edited });
  expect((await failure(p.workspace.revert({ turn: p.turn }))).hint).toContain("--conflicts markers");
  expect((await p.ok.revert({ turn: p.turn, conflicts: "markers" })).conflicts).toEqual(["a.txt"]);
  expect(p.files()).toEqual({
    "a.txt":
      "<<<<<<< now\r\nONE\r\n// reworded\r\n=======\r\none\r\n// note\r\n>>>>>>> reverted\r\nthree\r\n",
  });
  await p.ok.undo();
  expect(p.files()).toEqual({ "a.txt": edited, "lib/b.txt": "b\n", "c.txt": "c\n" });
});

test("named files can be restored from another thread, and keep their authors", async () => {
  const p = await afterTurn();
  await p.ok.goto({ target: "main" });
  expect((await failure(p.workspace.restore({ from: "claude-1" }))).code).toBe("invalid_argument");
  await p.ok.restore({ from: "claude-1", paths: ["c.txt"] });
  expect(Object.keys(p.files())).toEqual(["a.txt", "c.txt"]);
  expect((await p.ok.why({ path: "c.txt", line: 1 })).written).toMatchObject({
    thread: "claude-1",
    prompt: "Work",
  });
});
