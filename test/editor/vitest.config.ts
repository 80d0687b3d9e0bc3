import { defineProject } from "vitest/config";

export default defineProject({
  test: {
    name: "editor",
    include: ["**/*.test.ts"],
    globalSetup: "support/setup.ts",
    // The tests take turns with one editor, its settings file and the browser that shows it.
    fileParallelism: false,
    isolate: false,
    server: { deps: { external: [/\/dist\//] } },
    testTimeout: 240_000,
    hookTimeout: 240_000,
    expect: { requireAssertions: true, poll: { timeout: 45_000, interval: 150 } },
  },
});
