/** What a person is told before history leaves the machine, and before a teammate's files enter the folder. */
import type { SharePreview } from "./operations/sharing.ts";
import { byteSize, count, inSentence, oneLine } from "./phrases.ts";

/** Files through which a project has agents, editors and tasks run code. */
const RUNS_CODE =
  /(^|\/)(\.(vscode|claude|codex|gemini|cursor|opencode|devcontainer|husky|github|idea)\/|(\.mcp\.json|\.envrc|\.npmrc|opencode\.jsonc?|(AGENTS|CLAUDE|GEMINI)\.md|package\.json|Makefile|[^/]*\.code-workspace)$)/i;

export function shareSummary(preview: SharePreview, most = Infinity): string {
  const { thread, remote, owner, turns, answers, outputs, notes, files, uncommitted, bytes, secrets } =
    preview;
  const section = (heading: string, items: string[]): string[] =>
    items.length === 0
      ? []
      : [
          "",
          heading,
          ...items.slice(0, most).map((item) => `- ${item}`),
          ...(items.length > most ? [`- and ${items.length - most} more`] : []),
        ];
  return [
    `This sends "${thread}" to ${remote}, as ${owner}'s. Whoever can read that repository can fetch it.`,
    "",
    `It holds ${count(turns.length, "prompt")}, ${count(answers, "answer")}, ${count(outputs, "output")} of commands and tools, ${count(notes, "note")}, and the ${count(files, "file")} that it starts from with each version since: ${byteSize(bytes)} in all.`,
    ...section(
      "These look like secrets. Purge or revoke what is real:",
      secrets.map(({ place, kind }) => `${kind} in ${place}`),
    ),
    ...section(
      "Its prompts:",
      turns.map(({ prompt, inherited }) => `${oneLine(prompt, 80)}${inherited ? " (inherited)" : ""}`),
    ),
    ...section(
      "Files that leave in another version than HEAD's:",
      uncommitted.map((path) => oneLine(path, 200)),
    ),
  ].join("\n");
}

export function fetchedFilesWarning(owner: string, paths: string[]): string {
  const risky = paths.filter((path) => RUNS_CODE.test(path));
  return `These are ${owner}'s files, which can run code here.${risky.length > 0 ? ` They change settings of agents, the editor or tasks: ${inSentence(risky)}.` : ""}`;
}
