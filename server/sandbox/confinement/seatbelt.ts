import { mkdir, mkdtemp, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, sep } from "node:path";
import type { Command, CommandResult, Environment } from "../command.ts";
import { outermost, userHome } from "../paths.ts";
import { removeTree } from "../../store/remove-tree.ts";
import type { AgentNeeds, Enclosed } from "./confinement.ts";
import { type Confinement, type Enclosure, faultOf } from "./confinement.ts";
import { credentialPaths, withoutCredentials } from "./credentials.ts";
import { atScratchPath, runAtScratchPath, unconfined } from "./unconfined.ts";

export interface SeatbeltRules {
  unreadable: readonly string[];
  /** These two hold even under an unreadable folder. */
  readable: readonly string[];
  writable: readonly string[];
  network: boolean;
  /** These hold even under a writable folder. */
  unwritable?: readonly string[];
  /** Agents keep their sign-in there. */
  keychain?: boolean;
}

export async function findSeatbelt(directory: string): Promise<Confinement> {
  const prefix = seatbeltPrefix({ unreadable: [], readable: [], writable: [directory], network: false });
  const fault = await faultOf(prefix);
  if (fault === undefined) return { info: { name: "sandbox-exec", dependencies: "copy" }, run, enclose };
  return unconfined(
    `sandbox-exec does not work here (${fault})`,
    "Start the editor outside any other sandbox.",
  );
}

/** Paths go in as parameters, so no file name can be read as a rule. The last rule that matches wins. */
export function seatbeltPrefix({
  unreadable,
  readable,
  writable,
  network,
  unwritable = [],
  keychain,
}: SeatbeltRules): string[] {
  const paths = [...unreadable, ...readable, ...writable, ...unwritable];
  const under = (path: string): string => `(subpath (param "P${paths.indexOf(path)}"))`;
  const profile = [
    ...basicRules,
    ...unreadable.map((path) => `(deny file-read-data file-read-xattr ${under(path)})`),
    ...[...readable, ...writable].map((path) => `(allow file-read-data file-read-xattr ${under(path)})`),
    ...writable.map(
      (path) => `(allow file-write* network-bind network-inbound network-outbound ${under(path)})`,
    ),
    ...(network ? networkRules : []),
    ...unwritable.map((path) => `(deny file-write* ${under(path)})`),
    ...(keychain ? [services("SecurityServer", "securityd.xpc")] : []),
  ];
  const parameters = paths.map((path, index) => `-DP${index}=${path}`);
  return ["/usr/bin/sandbox-exec", "-p", profile.join("\n"), ...parameters, "--"];
}

const services = (...names: string[]): string =>
  `(allow mach-lookup ${names.map((name) => `(global-name "com.apple.${name}")`).join(" ")})`;

const basicRules = [
  "(version 1)",
  "(deny default)",
  "(allow file-read* process-exec process-fork sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty)",
  "(allow signal process-info* (target same-sandbox))",
  '(allow file-write-data file-ioctl (regex #"^/dev/(null|zero|ptmx|dtracehelper|fd/[0-9]+)$"))',
  services("system.opendirectoryd.libinfo", "system.opendirectoryd.membership", "bsd.dirhelper", "logd"),
];

/** Internet sockets and name look-up only: other Unix sockets, the host's among them, stay out of reach. */
const networkRules = [
  '(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))',
  "(allow network-bind network-inbound (local ip))",
  "(allow system-socket)",
  services("trustd.agent", "networkd", "SystemConfiguration.DNSConfiguration", "SystemConfiguration.configd"),
];

async function run(command: Command, enclosure: Enclosure): Promise<CommandResult> {
  const { workspace, root, layer, hidden } = enclosure;
  const [temporary, settings] = [join(layer, "tmp"), join(layer, "settings")];
  const short = await shortTemporary(temporary, await withoutCredentials(command.env, settings, settings));
  const env = {
    ...short.env,
    XDG_CACHE_HOME: join(temporary, "cache"),
    npm_config_cache: join(temporary, "cache", "npm"),
  };
  const prefix = seatbeltPrefix({
    unreadable: outermost([workspace, tmpdir(), ...hidden, ...credentialPaths(command.env)]),
    readable: [settings, ...outermost([short.directory, gitObjects(enclosure)])],
    writable: [root, temporary],
    network: command.network ?? false,
  });
  return runAtScratchPath({ ...command, env }, enclosure, prefix).finally(() => removeTree(short.directory));
}

function gitObjects({ layout }: Enclosure): string | undefined {
  return layout && join(layout.commonDirectory, "objects");
}

/** Apple's `mktemp` ignores TMPDIR unless it is given a template. */
const MKTEMP = `#!/bin/sh
flags= name=tmp
while getopts :dqut: flag; do
  case $flag in t) name=$OPTARG ;; [dqu]) flags="$flags -$flag" ;; *) exec /usr/bin/mktemp "$@" ;; esac
done
[ $OPTIND -le $# ] && exec /usr/bin/mktemp "$@"
exec /usr/bin/mktemp $flags "$TMPDIR/$name.XXXXXXXXXX"
`;

/** A socket's path can have 104 bytes, so TMPDIR is a short link to the fork's temporary files. Remove `directory` afterwards. */
export async function shortTemporary(
  temporary: string,
  env: Environment,
): Promise<{ directory: string; env: Environment }> {
  await mkdir(temporary, { recursive: true });
  const directory = await mkdtemp("/tmp/forkpoint-");
  await symlink(temporary, join(directory, "tmp"));
  await writeFile(join(directory, "mktemp"), MKTEMP, { mode: 0o755 });
  return {
    directory,
    env: { ...env, TMPDIR: join(directory, "tmp"), PATH: `${directory}:${env.PATH ?? "/usr/bin:/bin"}` },
  };
}

async function enclose(agent: AgentNeeds, enclosure: Enclosure): Promise<Enclosed> {
  const { workspace, root, layer, hidden } = enclosure;
  const temporary = join(layer, "tmp");
  for (const path of agent.state.filter((each) => each.endsWith(sep))) await mkdir(path, { recursive: true });
  // Codex keeps its indexes beside its settings, unless it is told another place.
  const short = await shortTemporary(temporary, { ...agent.env, CODEX_SQLITE_HOME: temporary });
  const prefix = seatbeltPrefix({
    unreadable: outermost([workspace, tmpdir(), ...hidden, ...credentialPaths(agent.env)]),
    readable: outermost([
      ...agent.programs,
      ...agent.settings,
      short.directory,
      gitObjects(enclosure),
      join(userHome(agent.env), "Library/Keychains"),
    ]),
    writable: [root, temporary, ...outermost(agent.state)],
    unwritable: [workspace],
    keychain: true,
    network: true,
  });
  return { ...(await atScratchPath(short, enclosure)), prefix, release: () => removeTree(short.directory) };
}
