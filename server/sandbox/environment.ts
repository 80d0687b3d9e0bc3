import { holdsKey } from "../protocol/keys.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

/** Without `PWD`, a shell names the folder by its real path, as the file tools do. */
const withheld = new Set(["OPENAI_API_KEY", "ELECTRON_RUN_AS_NODE", "PWD"]);

/** Nobody is at a command's terminal to page through output or to type a password. */
const unattended = { PAGER: "cat", GIT_PAGER: "cat", GIT_TERMINAL_PROMPT: "0" };

/** The caller's environment, without the provider's key under any name. */
export function commandEnvironment(caller: Environment, secrets: readonly string[]): Environment {
  const keys = [...secrets, caller.OPENAI_API_KEY];
  const allowed = Object.entries(caller).filter(
    ([name, value]) => !withheld.has(name.toUpperCase()) && !holdsKey(value, keys),
  );
  return { ...Object.fromEntries(allowed), ...unattended };
}
