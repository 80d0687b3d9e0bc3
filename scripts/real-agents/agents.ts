import { join } from "node:path";
import type { KnownAgentName } from "../../server/protocol/hosted-agents.ts";
import type { Call } from "./endpoint.ts";

/** How to run one agent's CLI against the scripted endpoint, with its telemetry and update checks off. */
export interface RealAgent {
  env: Record<string, string>;
  /** Files of the private home folder. */
  files?: Record<string, string>;
  /** Its arguments for a conversation's first prompt, and for the next. */
  first: string[];
  next: string[];
  /** Turns the arguments that open a session into those that send it one prompt. */
  unattended(resume: string[]): string[];
  /** The calls of its own tools that write and read a file. */
  write(name: string): Call;
  read(name: string): Call;
}

export function realAgents(url: string, folder: string): Record<KnownAgentName, RealAgent> {
  const claude = ["--permission-mode", "acceptEdits", "-p"];
  // The only hooks in the private home are the ones under test, and nobody is there to review them.
  const codex = ["--dangerously-bypass-hook-trust", "--skip-git-repo-check"];
  const gemini = ["-m", "scripted", "--approval-mode", "yolo", "-p"];
  const copilot = ["--allow-tool", "write", "-p"];
  return {
    claude: {
      env: {
        ANTHROPIC_BASE_URL: url,
        ANTHROPIC_API_KEY: "dummy",
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
        DISABLE_TELEMETRY: "1",
        DISABLE_AUTOUPDATER: "1",
      },
      first: claude,
      next: ["--continue", ...claude],
      unattended: (resume) => [...resume, ...claude],
      write: (name) => ({ name: "Write", input: { file_path: join(folder, name), content: "hello\n" } }),
      read: (name) => ({ name: "Read", input: { file_path: join(folder, name) } }),
    },
    codex: {
      env: { SCRIPTED_KEY: "dummy" },
      files: {
        ".codex/config.toml": [
          'model = "scripted"',
          'model_provider = "scripted"',
          'sandbox_mode = "workspace-write"',
          "check_for_update_on_startup = false",
          "analytics.enabled = false",
          "feedback.enabled = false",
          "features.plugins = false",
          `model_providers.scripted = { name = "scripted", base_url = "${url}", env_key = "SCRIPTED_KEY" }`,
        ].join("\n"),
      },
      first: ["exec", ...codex],
      next: ["exec", "resume", "--last", ...codex],
      unattended: (resume) => ["exec", ...resume, ...codex],
      write: (name) => ({ name: "exec_command", input: { cmd: `echo hello > ${name}` } }),
      read: (name) => ({ name: "exec_command", input: { cmd: `cat ${name}` } }),
    },
    gemini: {
      env: {
        GOOGLE_GEMINI_BASE_URL: url,
        GEMINI_API_KEY: "dummy",
        GEMINI_MODEL: "scripted",
        GEMINI_CLI_TRUST_WORKSPACE: "true",
      },
      files: {
        ".gemini/settings.json": JSON.stringify({
          general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
          privacy: { usageStatisticsEnabled: false },
          telemetry: { enabled: false },
          security: { auth: { selectedType: "gemini-api-key" } },
        }),
      },
      first: gemini,
      next: ["--resume", "latest", ...gemini],
      unattended: (resume) => [...resume, ...gemini],
      write: (name) => ({ name: "write_file", input: { file_path: name, content: "hello\n" } }),
      read: (name) => ({ name: "read_file", input: { file_path: name } }),
    },
    copilot: {
      env: {
        COPILOT_PROVIDER_BASE_URL: url,
        COPILOT_PROVIDER_API_KEY: "dummy",
        COPILOT_MODEL: "scripted",
        COPILOT_OFFLINE: "true",
        COPILOT_AUTO_UPDATE: "false",
      },
      first: copilot,
      next: ["--continue", ...copilot],
      unattended: (resume) => [...resume, ...copilot],
      write: (name) => ({ name: "create", input: { path: join(folder, name), file_text: "hello\n" } }),
      read: (name) => ({ name: "view", input: { path: join(folder, name) } }),
    },
    opencode: {
      env: {
        OPENCODE_DISABLE_MODELS_FETCH: "1",
        OPENCODE_DISABLE_AUTOUPDATE: "1",
        OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      },
      files: {
        ".config/opencode/opencode.json": JSON.stringify({
          model: "local/scripted",
          share: "disabled",
          provider: {
            local: {
              npm: "@ai-sdk/openai-compatible",
              options: { baseURL: url, apiKey: "dummy" },
              models: { scripted: {} },
            },
          },
        }),
      },
      first: ["run"],
      next: ["run", "--continue"],
      unattended: (resume) => ["run", ...resume],
      write: (name) => ({ name: "write", input: { filePath: join(folder, name), content: "hello\n" } }),
      read: (name) => ({ name: "read", input: { filePath: join(folder, name) } }),
    },
  };
}
