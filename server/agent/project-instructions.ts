import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Message, NoticeBody } from "../protocol/conversation.ts";
import { messageOf } from "../protocol/errors.ts";
import { shorten } from "./shorten.ts";
import type { ToolFiles } from "./tool-environment.ts";
import { resolveToRead } from "./tools/files/paths.ts";
import { encodingWarning, filesSeen, readText, versionOf, withPlainEndings } from "./tools/files/reading.ts";
import { inContext } from "./transcript.ts";

const NAME = "AGENTS.md";
const MAX_CHARACTERS = 32_000;

interface Instructions {
  /** Where the text really is, which differs for a link. */
  source: string;
  text: string;
  version: string;
}

/**
 * The root's `AGENTS.md`, and that of each folder whose files the model has seen, wherever it differs from
 * what the model's context holds.
 */
export async function instructionNotices(
  sandbox: ToolFiles,
  messages: readonly Message[],
): Promise<NoticeBody[]> {
  const context = inContext(messages);
  const told = new Map(
    context
      .flatMap(({ kind, body }) =>
        kind === "notice" && body.topic === "instructions" ? (body.files?.[0] ?? []) : [],
      )
      .map(({ path, version }) => [path, version]),
  );
  const paths = new Set([NAME, ...filesSeen(context).flatMap(({ path }) => candidatesAbove(path))]);
  const notices: NoticeBody[] = [];
  for (const path of paths) {
    const [before, now] = [told.get(path) ?? undefined, await readInstructions(sandbox, path)];
    if (now?.version === before) continue;
    const lead = before ? "This file has changed, and now says:\n\n" : "";
    const text = now ? lead + now.text : "This file is gone, so its instructions no longer apply.";
    notices.push({
      topic: "instructions",
      text: `<project_instructions path=${JSON.stringify(path)}>\n${text}\n</project_instructions>`,
      files: [
        { path, version: now?.version ?? null },
        ...(now && now.source !== path ? [{ path: now.source }] : []),
      ],
    });
  }
  return notices;
}

function candidatesAbove(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => `${path.slice(0, index)}/${NAME}`);
}

async function readInstructions(sandbox: ToolFiles, path: string): Promise<Instructions | undefined> {
  if (!existsSync(join(sandbox.root, path))) return undefined;
  // A link that leads out of the folder gives no instructions.
  const place = await resolveToRead(sandbox, path).catch(() => undefined);
  // People keep a root AGENTS.md of their own out of git. Any other ignored file is a dependency's, or private.
  if (!place || (place.leftOut && place.path !== NAME)) return undefined;
  try {
    const file = await readText(place);
    const text = shorten(withPlainEndings(file.text).replaceAll("\0", "").trim(), MAX_CHARACTERS);
    if (text === "") return undefined;
    return { source: place.path, text: text + encodingWarning(file), version: versionOf(file.bytes) };
  } catch (error) {
    const cause = messageOf(error).replaceAll(sandbox.root, ".");
    const text = `[These instructions cannot be read: ${cause} Tell the user, who can save them as UTF-8 text.]`;
    return { source: place.path, text, version: versionOf(Buffer.from(text)) };
  }
}
