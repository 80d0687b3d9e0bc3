import { execFile, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createWriteStream, existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import which from "which";
import { fromCondaForge } from "../conda.ts";
import { freePort } from "../free-port.ts";
import { type Profile, profileArguments } from "./profile.ts";

export interface CodeServer {
  url: string;
  /** Undefined when it is open to any local client. */
  password: string | undefined;
  exited: Promise<unknown>;
  stop(): Promise<void>;
}

export interface CodeServerOptions {
  profile: Profile;
  vsix: string;
  /** `password` is for a person; `none` for a test, whose editor lasts minutes and holds nothing of value. */
  auth: "password" | "none";
  env: NodeJS.ProcessEnv;
  builtIns: BuiltIns;
}

/** Which of VS Code's own extensions the server runs. Git and TypeScript slow down each window's start. */
export type BuiltIns = "all" | "none";

/** Installs the VSIX into the profile, and serves that editor on a free port of loopback. */
export async function startCodeServer(options: CodeServerOptions): Promise<CodeServer> {
  const { profile, vsix, auth, env, builtIns } = options;
  const program = which.sync("code-server", { nothrow: true }) ?? fromCondaForge("code-server");
  const password = auth === "password" ? randomBytes(9).toString("base64url") : undefined;
  const config = join(profile.root, "code-server.yaml");
  await mkdir(profile.root, { recursive: true });
  await writeFile(config, `auth: ${auth}\n${password ? `password: "${password}"\n` : ""}`, { mode: 0o600 });

  const common = ["--config", config, ...profileArguments(profile)];
  if (builtIns === "none") {
    const empty = join(profile.root, "built-ins");
    await mkdir(empty, { recursive: true });
    common.push("--builtin-extensions-dir", empty);
  }
  const environment = {
    ...process.env,
    // conda-forge's build needs the Node that lies beside it.
    PATH: dirname(program) + delimiter + process.env.PATH,
    EXTENSIONS_GALLERY: "{}",
    // Set in an editor's terminal, it would hand the folder to that editor.
    VSCODE_IPC_HOOK_CLI: undefined,
    PORT: undefined,
    ...env,
  };
  await promisify(execFile)(program, [...common, "--install-extension", vsix, "--force"], {
    env: environment,
  });

  // The browser keeps the editor's secrets, by origin, so another port would lose every key.
  const portFile = join(profile.root, "port");
  const port = await freePort(Number(await readFile(portFile, "utf8").catch(() => 0)));
  const server = spawn(program, [...common, `--bind-addr=127.0.0.1:${port}`, ...serveArguments], {
    env: environment,
    stdio: ["ignore", "pipe", "pipe"],
    detached: true,
  });
  const exited = once(server, "exit");
  const stop = async (): Promise<void> => {
    if (server.pid && server.exitCode === null && server.signalCode === null) process.kill(-server.pid);
    await exited;
  };
  const log = join(profile.root, "code-server.log");
  server.stderr.pipe(createWriteStream(log));
  for await (const line of createInterface(server.stdout)) {
    const url = /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(line)?.[1];
    if (!url) continue;
    setImmediate(() => server.stdout.resume());
    if (!existsSync(portFile)) await writeFile(portFile, String(port));
    return { url, password, exited, stop };
  }
  throw new Error(`code-server ended before it listened. See ${log}.`);
}

const serveArguments = [
  "--disable-telemetry",
  "--disable-update-check",
  "--disable-getting-started-override",
  "--disable-proxy",
];
