/** Where agents keep their own files. Forkpoint reads none of their settings or sign-ins: it only lets them through. */

import { dirname, isAbsolute, join, resolve, sep } from "node:path";
import type { AgentProgram } from "../protocol/find-agent.ts";
import type { KnownAgentName } from "../protocol/hosted-agents.ts";
import type { Environment } from "../sandbox/command.ts";
import type { AgentNeeds } from "../sandbox/confinement/confinement.ts";
import { realPath, userHome } from "../sandbox/paths.ts";

export function agentFolder(agent: Exclude<KnownAgentName, "opencode">, env: Environment): string {
  const home = userHome(env);
  if (agent === "gemini") return resolve(env.GEMINI_CLI_HOME || home, ".gemini");
  const variable = { claude: "CLAUDE_CONFIG_DIR", codex: "CODEX_HOME", copilot: "COPILOT_HOME" }[agent];
  return resolve(env[variable] || join(home, `.${agent}`));
}

/** What is in each agent's folder. A name that ends in a slash is a folder. */
const contents = {
  claude: {
    settings:
      "settings.json settings.local.json .claude.json CLAUDE.md agents commands hooks output-styles plugins rules skills",
    state: "projects/ .credentials.json",
  },
  codex: {
    settings: "config.toml hooks.json AGENTS.md AGENTS.override.md prompts plugins rules skills",
    state: "sessions/ auth.json",
  },
  gemini: {
    settings:
      "settings.json trustedFolders.json projects.json .env GEMINI.md commands extensions policies skills",
    state: "tmp/ oauth_creds.json google_accounts.json",
  },
  copilot: {
    settings:
      "config.json settings.json mcp-config.json copilot-instructions.md agents hooks installed-plugins skills",
    state: "session-state/",
  },
};

/** What an agent needs of the machine when it is confined. */
export function needsOf({ name, command, env }: AgentProgram): AgentNeeds {
  const home = userHome(env);
  const programs = [...command, process.execPath].filter((word) => isAbsolute(word)).flatMap(installationOf);
  if (name === "opencode") {
    const under = (variable: string, usual: string): string => join(env[variable] || join(home, usual), name);
    const data = [under("XDG_DATA_HOME", ".local/share"), under("XDG_STATE_HOME", ".local/state")];
    const settings = [under("XDG_CONFIG_HOME", ".config")];
    return { env, programs, folders: data, settings, state: data.map((path) => path + sep) };
  }
  if (!Object.hasOwn(contents, name)) return { env, programs, folders: [], settings: [], state: [] };
  const agent = name as keyof typeof contents;
  const folder = agentFolder(agent, env);
  const paths = (names: string): string[] => names.split(" ").map((each) => join(folder, each));
  const beside = agent === "claude" ? [join(home, ".claude.json")] : [];
  const { settings, state } = contents[agent];
  return { env, programs, folders: [folder], settings: [...paths(settings), ...beside], state: paths(state) };
}

/** The folder of a program, or of all the packages that it was installed with. */
function installationOf(path: string): string[] {
  const real = realPath(path);
  return real ? [/^.*?[\\/]node_modules(?=[\\/])/.exec(real)?.[0] ?? dirname(real)] : [];
}
