import { readFileSync } from "node:fs";
import { join } from "node:path";

/** What the scripted demo does for a prompt that has certain words in it. */
export interface Scene {
  words: RegExp;
  path: string;
  content: string;
  /** Run after the file is written. */
  command?: string;
  answer: string;
}

export const scenes: Scene[] = [
  {
    words: /bucket/i,
    path: "src/limiter.js",
    content: `const CAPACITY = 10;
const REFILL_MS = 6000;

const buckets = new Map();

export function allow(client, now) {
  const last = buckets.get(client) ?? { tokens: CAPACITY, time: now };
  const tokens = Math.min(CAPACITY, last.tokens + (now - last.time) / REFILL_MS);
  const allowed = tokens >= 1;
  buckets.set(client, { tokens: allowed ? tokens - 1 : tokens, time: now });
  return allowed;
}
`,
    answer: "`allow` now uses a **token bucket**: a burst of 10 requests, then one every six seconds.",
  },
  {
    words: /sliding/i,
    path: "src/limiter.js",
    content: `const LIMIT = 10;
const WINDOW_MS = 60_000;

const requests = new Map();

export function allow(client, now) {
  const recent = (requests.get(client) ?? []).filter((time) => now - time < WINDOW_MS);
  const allowed = recent.length < LIMIT;
  requests.set(client, allowed ? [...recent, now] : recent);
  return allowed;
}
`,
    answer:
      "`allow` now uses a **sliding window**. It is exact, and keeps up to 10 timestamps for each client.",
  },
  {
    words: /cache/i,
    path: "src/links.js",
    // The slip that the tour's bisect finds.
    content: readFileSync(join(import.meta.dirname, "project/src/links.js"), "utf8").replace("302", "301"),
    answer: "Redirects are now permanent, so browsers cache them.",
  },
  {
    words: /\btests?\b/i,
    path: "test/limiter.test.js",
    content: `import assert from "node:assert/strict";
import { test } from "node:test";
import { allow } from "../src/limiter.js";

await test("the eleventh request in a burst is refused, and later ones pass", () => {
  for (let request = 0; request < 10; request++) assert.ok(allow("burst", 0));
  assert.ok(!allow("burst", 0));
  assert.ok(allow("burst", 60_000));
});
`,
    command: "npm test",
    answer: "The new test covers a burst, and the recovery after it.",
  },
  {
    words: /limit/i,
    path: "src/limiter.js",
    content: `const LIMIT = 10;
const WINDOW_MS = 60_000;

const windows = new Map();

export function allow(client, now) {
  const start = now - (now % WINDOW_MS);
  const last = windows.get(client);
  const count = last?.start === start ? last.count + 1 : 1;
  windows.set(client, { start, count });
  return count <= LIMIT;
}
`,
    answer: "Each client now gets 10 requests a minute, counted in a **fixed window**.",
  },
];

/** Any other prompt changes a file too, so that there is something to fork. */
export function fallbackScene(prompt: string): Scene {
  return {
    words: /(?:)/,
    path: "IDEAS.md",
    content: `# Ideas\n\n${prompt}\n`,
    answer: "That prompt is not in the script, so it went into `IDEAS.md`. `README.md` lists those that are.",
  };
}
