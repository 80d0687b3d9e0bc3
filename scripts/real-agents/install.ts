import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import type { KnownAgentName } from "../../server/protocol/hosted-agents.ts";
import { knownAgents } from "../../server/protocol/hosted-agents.ts";
import { fromCondaForge, toolCache } from "../conda.ts";

/** The terminal interfaces that are not in their adapter's package, and the scripts that put a program in place. */
const extras: Partial<Record<KnownAgentName, { package?: string; script?: string }>> = {
  claude: { package: "@anthropic-ai/claude-code@2.1.358", script: "@anthropic-ai/claude-code/install.cjs" },
  codex: { package: "@openai/codex@0.177.3" },
  opencode: { script: "opencode-ai/postinstall.mjs" },
};

/** Installs the pinned versions from their makers' packages, once. Gives a PATH that has them and a Node for them. */
export function installAgents(names: KnownAgentName[]): string {
  const isRecent = Number.parseInt(process.versions.node) >= 22;
  const node = isRecent ? process.execPath : fromCondaForge("node", "nodejs=22");
  const folders = names.map((name) => {
    const { package: extra, script } = extras[name] ?? {};
    const packages = [knownAgents[name].package, ...(extra ? [extra] : [])];
    const prefix = join(toolCache, "agents", packages.join("+").replaceAll("/", "-"));
    const done = join(prefix, "installed");
    if (!existsSync(done)) {
      console.log(`Installing ${packages.join(" and ")} into ${prefix}`);
      mkdirSync(prefix, { recursive: true });
      const flags = ["--prefix", prefix, "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
      execFileSync("npm", ["install", ...flags, ...packages], { stdio: "inherit" });
      if (script) execFileSync(node, [join(prefix, "node_modules", script)], { stdio: "inherit" });
      writeFileSync(done, "");
    }
    return join(prefix, "node_modules", ".bin");
  });
  return [...folders, dirname(node), process.env.PATH].join(delimiter);
}
