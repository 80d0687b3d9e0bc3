/** Tells which of a project's ignored files are likely to hold secrets. */
import { decodeText } from "../../base/text.ts";

const SECRET_FILE =
  /^(\.env.*|.*\.env|\.dev\.vars|\.(npmrc|netrc|pypirc|pgpass|htpasswd)|id_(rsa|dsa|ecdsa|ed25519)|auth\.json|kubeconfig|local[._]settings\..*|.*\.local\.(json|ya?ml|toml)|.*\.(pem|key|p8|p12|pfx|jks|keystore|kdbx|gpg|tfvars|tfstate(\.backup)?))$/i;
const SECRET_FOLDER =
  /^\.(ssh|aws|gnupg|kube|docker|terraform|vercel|claude|codex|gemini|idea)$|^\.?(secrets?|credentials?)$/i;
const SECRET_WORD =
  /(^|[._-])(secrets?|credentials?|passwords?|token|api[_-]?keys?|service[_-]?account|env)([._-]|$)/i;
/** In these, words such as "token" are the names of things. */
const CODE = /\.([cm]?[jt]sx?|map|py|pyi|rb|go|rs|java|kt|class|[ch](pp)?|cs|o|php|html|css|svg|md)$/i;
const KEY =
  /-----BEGIN [A-Z ]*PRIVATE KEY-----\s*(\\n)?[\w+/]{20}|\b(AKIA[A-Z\d]{16}|gh[pousr]_\w{36}|github_pat_\w{40}|glpat-[\w-]{20}|npm_\w{36}|xox[abp]-\d[\w-]{20}|sk-(ant|proj)-[\w-]{30}|[rs]k_live_\w{20}|AIza[\w-]{35})/;
const NAME = String.raw`(?:pass(?:word|wd|\b)|secret|token|credential|(?:api|access|private|_)-?key)\w{0,30}["']?[ \t]*`;
const SETTING = new RegExp(
  String.raw`${NAME}[:=][ \t]*["']?[^\s"'{}[\]$<>,]{6}|://[^\s/:@]{1,100}:[^\s/@]{3,200}@`,
  "i",
);
const SETTING_IN_CODE = new RegExp(String.raw`${NAME}[:=,]>?[ \t]*["'][^\s"']{8,}["']`, "i");
/** Code that is neither small nor named so was more likely generated than written by hand. */
const SETTINGS_NAME = /config|settings|secret|credential|env|local|keys/i;
const SMALL_BYTES = 2048;

export function isSecretName(name: string, kind: "file" | "folder"): boolean {
  if (kind === "folder") return SECRET_FOLDER.test(name);
  return SECRET_FILE.test(name) || (!CODE.test(name) && SECRET_WORD.test(name));
}

export function looksSecret(name: string, bytes: Buffer): boolean {
  const text = decodeText(bytes) ?? "";
  if (KEY.test(text)) return true;
  return CODE.test(name)
    ? (bytes.length <= SMALL_BYTES || SETTINGS_NAME.test(name)) && SETTING_IN_CODE.test(text)
    : SETTING.test(text);
}
