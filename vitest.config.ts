import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    // A test mostly waits for its host or for git.
    maxWorkers: "150%",
    projects: [
      {
        test: {
          name: "host",
          include: ["test/**/*.test.ts"],
          exclude: ["test/editor/**"],
          globalSetup: "test/support/build.ts",
          // Tests load the library as its users do: the built bundle, through Node itself.
          server: { deps: { external: [/\/dist\//] } },
          // Each test has a folder and a host of its own, and none replaces a module.
          isolate: false,
          // Nothing here leaves loopback, and Node would read these certificates at each of its many starts.
          env: { NODE_EXTRA_CA_CERTS: "" },
          testTimeout: 120_000,
          hookTimeout: 120_000,
          expect: { requireAssertions: true, poll: { timeout: 30_000 } },
        },
      },
      "test/editor/vitest.config.ts",
    ],
  },
});
