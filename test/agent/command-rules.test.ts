import { expect, test } from "vitest";
import { commandAllowed, rulesForCommand } from "../../server/agent/command-rules.ts";

const rules = ["npm test *", "git status", "echo *"].map((pattern) => ({
  kind: "command" as const,
  pattern,
}));

test.each([
  "npm test",
  "npm  test -- --run 'a b' 'src/*.ts'",
  "git status && npm test 2>&1",
  "git status; echo HEAD~1\n",
  'echo "a; b" | echo',
])("allows %j", (line) => {
  expect(commandAllowed(line, rules, "linux")).toBe(true);
});

test.each([
  "",
  "npm testing",
  "git status --short",
  "npm test && touch x",
  "npm test || touch x",
  "npm test; touch x",
  "npm test | tee x",
  "npm test |& tee x",
  "npm test & touch x",
  "npm test\ntouch x",
  "npm test\rtouch x",
  "npm test $(touch x)",
  'npm test "$(touch x)"',
  "npm test `touch x`",
  "npm test <(touch x)",
  "npm test > x",
  "npm test 2>&1>x",
  "npm test 2>&1x",
  "echo ${a:=b}",
  "echo \\'; touch x; echo \\'",
  'echo "\\"" ; touch x ; echo "\\""',
  "echo a # '\ntouch x\necho '",
  "echo 'a & touch x'",
  "NODE_OPTIONS=x npm test",
  "(touch x)",
  "npm test 'unclosed",
  "npm test --out'put'=x",
  "npm test --out*",
  "npm test ?-output=x",
  "npm test 'a'*",
  "echo ~/.ssh",
  "echo --to=~/x",
])("asks about %j", (line) => {
  expect(commandAllowed(line, rules)).toBe(false);
});

test.each([
  ["npm test -- a && git diff HEAD", ["npm test -- a && git diff HEAD"]],
  ["pytest tests", ["pytest tests"]],
  ["go build ./...", ["go build ./..."]],
  ["ls src/*.ts", []],
  ["rm -r build", ["rm -r build"]],
  ["git push origin main", ["git push origin main"]],
  ["git diff --output a.patch", ["git diff --output a.patch"]],
  ["rm *", []],
  ["ls > out", []],
])("offers the narrowest rules for %j", (line, patterns) => {
  expect(rulesForCommand(line).map(({ pattern }) => pattern)).toEqual(patterns);
});

test.each([
  ["git status ; echo src", false],
  ["npm test 'a --output=x '", false],
  ['git status && echo "it\'s; fine"', true],
])("where cmd runs it, a rule covers %j: %s", (line, covered) => {
  expect(commandAllowed(line, rules, "linux")).toBe(true);
  expect(commandAllowed(line, rules, "win32")).toBe(covered);
  expect(rulesForCommand(line, "win32").length > 0).toBe(covered);
});

test("a rule for a whole line covers none of its parts", () => {
  const whole = rulesForCommand("cd tmp && rm -rf data");
  expect(
    ["cd tmp && rm -rf data", "rm -rf data", "cd tmp"].map((line) => commandAllowed(line, whole)),
  ).toEqual([true, false, false]);
});
