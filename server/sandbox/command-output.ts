/** A command's output as a reader wants it: plain, and of a bounded length. */
import { stripVTControlCharacters } from "node:util";
import { limits } from "../protocol/limits.ts";

/** How much is passed on live, as a multiple of what is kept. */
const LIVE_FACTOR = 10;
const MAX_OPEN_LINE = 16_000;

/** Keeps the start and the end of a text of any length: errors tend to be in one or the other. */
export class CappedOutput {
  #head = "";
  #tail = "";
  #length = 0;
  /** The last line, until it has ended. */
  #open = "";
  #passedOn = 0;

  constructor(
    private readonly cap: number,
    private readonly onOutput?: (text: string) => void,
  ) {}

  add(text: string): void {
    this.#passOn(text);
    const lines = (this.#open + text).split("\n");
    this.#open = lines.pop() ?? "";
    this.#keep(lines.map((line) => `${lastFrame(line)}\n`).join(""));
    if (this.#open.length <= MAX_OPEN_LINE) return;
    // Only the last whole frame and the one after it can still show.
    this.#open = this.#open.split(REDRAW).slice(-2).join("\r");
    if (this.#open.length > MAX_OPEN_LINE) this.#endLine();
  }

  #endLine(): void {
    this.#keep(lastFrame(this.#open));
    this.#open = "";
  }

  #keep(text: string): void {
    this.#length += text.length;
    const half = Math.ceil(this.cap / 2) + limits.secret;
    const room = half - this.#head.length;
    this.#head += text.slice(0, room);
    this.#tail = (this.#tail + text.slice(room)).slice(-half);
  }

  /** Each end is kept with a margin, which goes once the secrets are hidden, along with any that lay across the cut. */
  text(hide = (text: string): string => text): string {
    this.#endLine();
    const half = Math.ceil(this.cap / 2);
    const whole =
      this.#length === this.#head.length + this.#tail.length ? hide(this.#head + this.#tail) : undefined;
    if (whole !== undefined && whole.length <= 2 * half) return whole;
    const head = (whole?.slice(0, half) ?? hide(this.#head).slice(0, -limits.secret)).replace(
      /[\ud800-\udbff]$/,
      "",
    );
    const tail = (whole?.slice(-half) ?? hide(this.#tail).slice(limits.secret)).replace(
      /^[\udc00-\udfff]/,
      "",
    );
    const omitted = this.#length - head.length - tail.length;
    return `${head}\n[${omitted.toLocaleString("en")} characters of output truncated]\n${tail}`;
  }

  #passOn(text: string): void {
    const liveCap = this.cap * LIVE_FACTOR;
    if (this.#passedOn > liveCap) return;
    const isLast = (this.#passedOn += text.length) > liveCap;
    this.onOutput?.(isLast ? `${text}\n[further output is not shown until the command ends]\n` : text);
  }
}

/** A return to the start of the line, by either means. */
// oxlint-disable-next-line no-control-regex -- terminals are driven by them
const REDRAW = /\r|\x1b\[[01]?G/;

/** What a terminal is left showing of a line that was drawn again and again. */
function lastFrame(line: string): string {
  return line.split(REDRAW).map(stripVTControlCharacters).findLast(Boolean) ?? "";
}
