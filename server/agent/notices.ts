import type { Message, NoticeBody } from "../protocol/conversation.ts";
import type { FileChange } from "../protocol/snapshot.ts";
import { describeNotes, unreadNotes } from "./note-text.ts";
import { shorten, wholeCharacters } from "./shorten.ts";
import type { FileNote, Sandbox } from "./surroundings.ts";
import { placeToRead } from "./tools/paths.ts";
import { readText, versionOf } from "./tools/reading.ts";
import { withPlainEndings } from "./tools/replace.ts";
import { inContext } from "./transcript.ts";

const LISTED_CHANGES = 100;
const INSTRUCTION_CHARACTERS = 32_000;

export function filesNotice(changes: readonly FileChange[]): NoticeBody | undefined {
  if (changes.length === 0) return undefined;
  const lines = changes
    .slice(0, LISTED_CHANGES)
    .map(({ path, status }) => `${status}: ${JSON.stringify(path)}`);
  if (changes.length > LISTED_CHANGES) lines.push(`and ${changes.length - LISTED_CHANGES} more`);
  const lead = "These files changed outside your own calls, so what you saw of them earlier is out of date.";
  return { topic: "files", text: `<files_changed>\n${lead}\n${lines.join("\n")}\n</files_changed>` };
}

/** The project's `AGENTS.md`, whenever it differs from the one in the model's context. */
export async function instructionsNotice(
  sandbox: Sandbox,
  messages: readonly Message[],
): Promise<NoticeBody | undefined> {
  const told = inContext(messages)
    .flatMap(({ kind, body }) =>
      kind === "notice" && body.topic === "instructions" ? (body.files ?? []) : [],
    )
    .at(-1)?.version;
  const file = await readInstructions(sandbox);
  if ((file?.version ?? null) === (told ?? null)) return undefined;
  const lead = told ? "AGENTS.md has changed, and this replaces it." : "From AGENTS.md:";
  const text = file ? `${lead}\n\n${file.text}` : "AGENTS.md is gone, so its instructions no longer apply.";
  return {
    topic: "instructions",
    text: `<project_instructions>\n${text}\n</project_instructions>`,
    files: [{ path: file?.path ?? "AGENTS.md", version: file?.version ?? null }],
  };
}

export function notesNotice(
  notes: readonly FileNote[],
  messages: readonly Message[],
): NoticeBody | undefined {
  const unread = unreadNotes(notes, messages);
  if (unread.length === 0) return undefined;
  return { topic: "notes", text: describeNotes(unread), notes: unread.map(({ revision }) => revision) };
}

async function readInstructions(
  sandbox: Sandbox,
): Promise<{ path: string; text: string; version: string } | undefined> {
  try {
    const place = await placeToRead(sandbox, "AGENTS.md");
    // A person may keep their own AGENTS.md out of git, but a link must not send some other ignored file.
    if (place.leftOut && place.path !== "AGENTS.md") return undefined;
    const { text, bytes } = await readText(place);
    const shown = wholeCharacters(shorten(withPlainEndings(text).trim(), INSTRUCTION_CHARACTERS));
    return shown === "" ? undefined : { path: place.path, text: shown, version: versionOf(bytes) };
  } catch {
    // A file that is missing, is not text or leads out of the folder gives no instructions.
    return undefined;
  }
}
