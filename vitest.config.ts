import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: "host",
          include: ["test/**/*.test.ts"],
          exclude: ["test/editor/**"],
          globalSetup: "test/support/build.ts",
          // Tests load the library as its users do: the built bundle, through Node itself.
          server: { deps: { external: [/\/dist\//] } },
          // A test mostly waits for its host or for git.
          maxWorkers: "150%",
          testTimeout: 120_000,
          hookTimeout: 120_000,
          expect: { requireAssertions: true, poll: { timeout: 30_000 } },
        },
      },
      "test/editor/vitest.config.ts",
    ],
  },
});
