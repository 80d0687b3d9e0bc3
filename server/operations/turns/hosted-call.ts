/** One tool call of a hosted agent, which reports it piece by piece. */

import { statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import type * as acp from "@agentclientprotocol/sdk/unstable";
import { userHome } from "../../acp/agent-files.ts";
import { shorten } from "../../agent/shorten.ts";
import { wordsOf } from "../../agent/tool-call.ts";
import { patchBetween } from "../../files/differences.ts";
import { readManifest } from "../../files/manifest.ts";
import { Quotes } from "../../files/quotes.ts";
import { pathInside } from "../../protocol/containment.ts";
import type { ToolBody, ToolStatus } from "../../protocol/conversation.ts";
import { isRecord } from "../../protocol/json.ts";
import { limits } from "../../protocol/limits.ts";
import { clipped } from "../../protocol/phrases.ts";
import { realPath } from "../../sandbox/paths.ts";
import { ManagedTurn } from "../../turns/managed-turn.ts";
import { newId } from "../../workspace/records.ts";

const OUTPUT_CHARACTERS = 30_000;
const NOT_STORED = "[Not stored: this call used a file that captures leave out.]";
/** Secrets are kept in small files. */
const SECRET_FILE_BYTES = 64 * 1024;
const MAX_WORDS = 200;

export class HostedCall {
  readonly id = newId();
  wasDenied = false;
  #known: Partial<acp.ToolCallUpdate> = {};
  /** What a command has printed, where the agent streams that apart from its result. */
  #printed = "";

  /** @param seenAt The path at which the agent sees the turn's files. */
  constructor(
    readonly agentsId: string,
    private readonly turn: ManagedTurn,
    private readonly seenAt: string,
  ) {}

  get mayWrite(): boolean {
    return !["read", "search", "think", "fetch"].includes(this.#known.kind ?? "");
  }

  apply(update: acp.ToolCallUpdate): void {
    const given = Object.entries(update).filter(([, value]) => value !== undefined && value !== null);
    const diffs = this.#diffs();
    this.#known = { ...this.#known, ...Object.fromEntries(given) };
    // A result in words replaces the content, and the diff is still the better thing to show.
    if (this.#diffs().length === 0) this.#known.content = [...diffs, ...(this.#known.content ?? [])];
    const printed = update._meta?.terminal_output_delta ?? update._meta?.terminal_output;
    if (isRecord(printed) && typeof printed.data === "string")
      this.#printed = (this.#printed + printed.data).slice(-OUTPUT_CHARACTERS - limits.secret);
  }

  body(status: ToolStatus): ToolBody {
    const { name, kind, title } = this.#known;
    const action = !kind || kind === "switch_mode" ? "other" : kind;
    const [command, paths] = [this.#command(), this.#paths()];
    const isAboutFiles = paths.length > 0 && ["read", "edit", "delete", "move"].includes(action);
    const about = command === undefined ? (isAboutFiles ? { path: paths[0] } : { title }) : { command };
    const patch = status === "failed" ? "" : this.#patch();
    return {
      call: { id: this.id, name: clipped(name ?? action, limits.name), arguments: JSON.stringify(about) },
      action: patch ? "edit" : action,
      status,
      output: shorten(this.turn.workspace.secrets.hide(patch || this.#output()), OUTPUT_CHARACTERS),
      files: isAboutFiles && command === undefined ? paths.map((path) => ({ path })) : undefined,
    };
  }

  /** All that a person has to see to approve it. */
  describe(): string {
    const { title, rawInput } = this.#known;
    const input =
      isRecord(rawInput) && Object.keys(rawInput).length > 0 ? JSON.stringify(rawInput, null, 2) : "";
    return this.#command() ?? [title, this.#patch() || this.#output() || input].filter(Boolean).join("\n");
  }

  /**
   * A call that names a left-out file, or one outside the folder, keeps only that name. Any other may have come
   * across one, as a search does, so the lines of the small left-out files are struck from its output.
   */
  async withoutLeftOut(body: ToolBody): Promise<ToolBody> {
    const { workspace, files } = this.turn;
    const { sandbox } = files;
    const words = wordsOf(this.#command() ?? "")
      .slice(1, MAX_WORDS)
      .map((word) => this.#relative(word));
    const named = [
      ...(body.files ? this.#paths() : []),
      ...[...this.#paths(), ...words].filter((path) => sizeOf(resolve(sandbox.root, path)) !== undefined),
    ];
    for (const path of named) {
      const real = realPath(resolve(sandbox.root, path));
      const inside = pathInside(sandbox.root, real ?? resolve(sandbox.root, path));
      if (inside === "" || (inside !== undefined && !(await sandbox.leftOut(inside)))) continue;
      return { ...body, call: { ...body.call, arguments: JSON.stringify({ path }) }, output: NOT_STORED };
    }
    if (body.files) return body;
    const quotes = new Quotes("[left out]");
    const skipped =
      workspace.files.lastSkipped() ??
      (await readManifest(workspace.objects, files.tip()?.manifest ?? null)).skipped;
    for (const { path } of skipped) {
      const file = join(sandbox.root, path);
      const bytes =
        (sizeOf(file) ?? Infinity) <= SECRET_FILE_BYTES && (await readFile(file).catch(() => undefined));
      if (bytes) quotes.learn(bytes);
    }
    return { ...body, output: quotes.strikeFrom(body.output) };
  }

  #command(): string | undefined {
    const { rawInput } = this.#known;
    const command = isRecord(rawInput) ? rawInput.command : undefined;
    if (Array.isArray(command)) return command.join(" ");
    return typeof command === "string" && this.#known.kind !== "edit" ? command : undefined;
  }

  /** Relative to the folder, or absolute for one outside it. */
  #paths(): string[] {
    const named = [...this.#diffs(), ...(this.#known.locations ?? [])];
    return [...new Set(named.map(({ path }) => this.#relative(path)))];
  }

  #relative(path: string): string {
    const absolute = resolve(
      this.seenAt,
      path.replace(/^(~|\$HOME)(?=\/)/, () => userHome(this.turn.context.client.access.env)),
    );
    return pathInside(this.seenAt, absolute) ?? absolute;
  }

  #diffs(): Extract<acp.ToolCallContent, { type: "diff" }>[] {
    return (this.#known.content ?? []).filter((content) => content.type === "diff");
  }

  #patch(): string {
    const isOneFile = this.#paths().length === 1;
    return (
      this.#diffs()
        .map(
          ({ path, oldText, newText }) =>
            (isOneFile ? "" : `${this.#relative(path)}\n`) + patchBetween(oldText ?? "", newText),
        )
        .join("")
        // Agents send pieces of files, whose ends say nothing of the file's.
        .replaceAll("\\ No newline at end of file\n", "")
    );
  }

  #output(): string {
    const { content, rawOutput } = this.#known;
    const texts = (content ?? []).flatMap((each) =>
      each.type === "content" && each.content.type === "text" ? each.content.text : [],
    );
    const raw = isRecord(rawOutput)
      ? (rawOutput.formatted_output ?? rawOutput.output ?? rawOutput.content)
      : rawOutput;
    const text = texts.join("\n") || this.#printed || (typeof raw === "string" ? raw : "");
    // Some agents wrap an output in a code fence, for clients that show Markdown.
    return /^(`{3,})\w*\n([^]*)\n\1\s*$/.exec(text)?.[2] ?? text;
  }
}

/** Undefined unless it is a regular file. */
function sizeOf(path: string): number | undefined {
  try {
    const stats = statSync(path);
    return stats.isFile() ? stats.size : undefined;
  } catch {
    return undefined;
  }
}
