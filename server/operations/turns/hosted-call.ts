/** One tool call of a hosted agent, which reports it piece by piece. */

import { resolve } from "node:path";
import type * as acp from "@agentclientprotocol/sdk/unstable";
import { shorten } from "../../agent/shorten.ts";
import { wordsOf } from "../../agent/tool-call.ts";
import { patchBetween } from "../../files/differences.ts";
import { pathInside } from "../../protocol/containment.ts";
import type { ToolBody, ToolStatus } from "../../protocol/conversation.ts";
import { isRecord } from "../../protocol/json.ts";
import { limits } from "../../protocol/limits.ts";
import { clipped } from "../../protocol/phrases.ts";
import { userHome } from "../../sandbox/paths.ts";
import { ManagedTurn } from "../../turns/managed-turn.ts";
import { newId } from "../../workspace/records.ts";

const OUTPUT_CHARACTERS = 30_000;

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

  /** The files that it says it uses, and the arguments of its command, any of which may be one. */
  named(): string[] {
    return [
      ...this.#paths(),
      ...wordsOf(this.#command() ?? "")
        .slice(1)
        .map((word) => this.#relative(word)),
    ];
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
