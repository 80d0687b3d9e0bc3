import { defineProject } from "vitest/config";

export default defineProject({
  test: { name: "editor", include: ["**/*.test.ts"], fileParallelism: false, testTimeout: 240_000 },
});
