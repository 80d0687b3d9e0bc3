import { expect, test } from "vitest";
import { asOneCmdLine } from "../../server/sandbox/cmd-line.ts";

test.each([
  ['echo "a', 'echo "a'],
  ["npm ci\r\n\r\nrem Then the tests\r\n  npm test\r\n", "npm ci&npm test"],
  ["npm run ^\nbuild &&\nnpm test", "npm run build && npm test"],
  ["if exist a del a\necho done", "(if exist a del a)&echo done"],
  [
    "if exist a (\n  echo 1\n  echo 2\n) else (\n  echo 3\n)\necho 4",
    "(if exist a ( echo 1&echo 2 ) else ( echo 3 ))&echo 4",
  ],
])("cmd is given %j as one line", (command, line) => {
  expect(asOneCmdLine(command)).toBe(line);
});

test("what one line cannot say is refused", () => {
  expect(() => asOneCmdLine('git commit -m "one\ntwo"')).toThrow(/cannot span lines/);
  expect(() => asOneCmdLine("set OUT=dist\nrmdir /s /q %OUT%\\old")).toThrow(/%OUT% cannot be read/);
});
