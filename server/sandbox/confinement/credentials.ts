import { mkdir, readFile, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import type { Environment } from "../command.ts";
import { userHome } from "../paths.ts";

/** Under the home folder. */
const inHome = [
  ".ssh .gnupg .aws .azure .kube .docker .oci .pki .password-store .terraform.d .vault-token .netrc .pgpass .my.cnf",
  ".s3cfg .boto .env .git-credentials .git-credential-cache .pypirc .yarnrc.yml .gem/credentials .m2/settings.xml",
  ".cargo/credentials .cargo/credentials.toml .gradle/gradle.properties .composer/auth.json .nuget/NuGet",
  ".cache/huggingface/token .claude .claude.json .codex .gemini .copilot .cursor .mozilla .thunderbird",
  ".vscode-server/data .local/share/keyrings .local/share/code-server .local/share/opencode",
  ".bash_history .zsh_history .python_history .node_repl_history .psql_history .mysql_history",
  "Library/Keychains Library/Cookies",
].flatMap((line) => line.split(" "));

/** Under the folder of application settings. */
const inSettings = [
  "gcloud gh hub glab-cli git/credentials github-copilot op doctl rclone helm containers/auth.json sops age",
  "Code Cursor code-server google-chrome chromium BraveSoftware Google Firefox",
].flatMap((line) => line.split(" "));

/** Settings that a build needs and that may hold a token, by the variable that makes a tool read a cleaned copy. */
const mixedSettings = {
  NPM_CONFIG_USERCONFIG: ".npmrc",
  GIT_CONFIG_GLOBAL: ".gitconfig",
  PIP_CONFIG_FILE: ".config/pip/pip.conf",
};

const pointsAtCredentials =
  /^(GOOGLE_APPLICATION_CREDENTIALS|AWS_SHARED_CREDENTIALS_FILE|KUBECONFIG|GNUPGHOME)$/;
const SECRET_NAME = /SECRET|PASSWORD|PASSWD|CREDENTIAL|APIKEY|(^|_)(TOKEN|AUTH|AUTHTOKEN|KEY|PAT)($|_)/i;
/** Settings given this way are often tokens, and git refuses to run with only some of the variables. */
const GIT_SETTING = /^GIT_CONFIG_(COUNT|PARAMETERS|KEY_\d+|VALUE_\d+)$/;
const SECRET_SETTING = /^[^=\n]*(_auth|token|password|secret|extraheader)[^=\n]*=.*$/gim;
/** A user with a password, or on the web any user, since that is where a token goes. */
const USER_IN_ADDRESS = /(?<=:\/\/)[^/\s@:]*:[^/\s@]*@|(?<=https?:\/\/)[^/\s@]+@/g;

/** Where the user's credentials are, whether or not those paths exist. */
export function credentialPaths(env: Environment): string[] {
  const homes = [userHome(env), homedir()];
  const settings = homes.flatMap((home) => [
    join(home, ".config"),
    join(home, "Library/Application Support"),
  ]);
  if (env.XDG_CONFIG_HOME) settings.push(env.XDG_CONFIG_HOME);
  return [
    ...homes.flatMap((home) => [...inHome, ...Object.values(mixedSettings)].map((path) => join(home, path))),
    ...settings.flatMap((folder) => inSettings.map((path) => join(folder, path))),
    ...Object.entries(env).flatMap(([name, value]) => (value && pointsAtCredentials.test(name) ? value : [])),
  ];
}

/**
 * The caller's environment without its credentials: a confined command runs unasked, and the model reads its
 * output. Cleaned settings go to `directory`, which the command sees at `shownAt`.
 */
export async function withoutCredentials(
  env: Environment,
  directory: string,
  shownAt: string,
): Promise<Environment> {
  const kept = Object.entries(env).filter(([name]) => !SECRET_NAME.test(name) && !GIT_SETTING.test(name));
  const result = Object.fromEntries(kept.map(([name, value]) => [name, value?.replace(USER_IN_ADDRESS, "")]));
  for (const [variable, path] of Object.entries(mixedSettings)) {
    const original = env[variable] ?? env[variable.toLowerCase()] ?? join(userHome(env), path);
    if (!(await copyCleaned(original, join(directory, basename(path))))) continue;
    delete result[variable.toLowerCase()];
    result[variable] = join(shownAt, basename(path));
  }
  return result;
}

/** Copies a file of `name = value` settings without its secrets. False if there is no such file. */
export async function copyCleaned(original: string, copy: string): Promise<boolean> {
  const text = await readFile(original, "latin1").catch(() => undefined);
  if (text === undefined) return false;
  await mkdir(dirname(copy), { recursive: true });
  await writeFile(copy, text.replace(SECRET_SETTING, "").replace(USER_IN_ADDRESS, ""), "latin1");
  return true;
}
