// A bundle of its own, loaded only to share.
import { lintSource } from "@secretlint/core";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";

/** The preset's last rule lets a comment in the text switch the others off. */
const config = {
  rules: rules
    .filter(({ meta }) => !meta.id.endsWith("filter-comments"))
    .map((rule) => ({ id: rule.meta.id, rule })),
} as Parameters<typeof lintSource>[0]["options"]["config"];

/** The kinds of secret that a text seems to hold, such as `github token`. It never gives the secret. */
export async function secretsIn(content: string, filePath: string): Promise<string[]> {
  const { messages } = await lintSource({
    source: { content, filePath, contentType: "text" },
    options: { config, noPhysicFilePath: true },
  });
  // Its profiler marks the time of each rule, and would keep the marks for good.
  performance.clearMarks();
  performance.clearMeasures();
  return [
    ...new Set(
      messages.map(({ messageId }) =>
        messageId
          .replace(/([a-z])([A-Z])/g, "$1 $2")
          .replaceAll("_", " ")
          .toLowerCase(),
      ),
    ),
  ];
}
