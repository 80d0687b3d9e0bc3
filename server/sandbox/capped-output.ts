/** How much is passed on live, as a multiple of what is kept. */
const LIVE_FACTOR = 10;

/** Keeps the start and the end of a text of any length: errors tend to be in one or the other. */
export class CappedOutput {
  #head = "";
  #tail = "";
  #length = 0;

  constructor(
    private readonly cap: number,
    private readonly onOutput?: (text: string) => void,
  ) {}

  add(text: string): void {
    this.#passOn(text);
    this.#length += text.length;
    const half = Math.ceil(this.cap / 2);
    const room = half - this.#head.length;
    this.#head += text.slice(0, room);
    this.#tail = (this.#tail + text.slice(room)).slice(-half);
  }

  text(): string {
    if (this.#length === this.#head.length + this.#tail.length) return this.#head + this.#tail;
    const head = this.#head.replace(/[\ud800-\udbff]$/, "");
    const tail = this.#tail.replace(/^[\udc00-\udfff]/, "");
    const omitted = this.#length - head.length - tail.length;
    return `${head}\n[${omitted.toLocaleString("en")} characters of output truncated]\n${tail}`;
  }

  #passOn(text: string): void {
    const liveCap = this.cap * LIVE_FACTOR;
    if (this.#length > liveCap) return;
    const isLast = this.#length + text.length > liveCap;
    this.onOutput?.(isLast ? `${text}\n[further output is not shown until the command ends]\n` : text);
  }
}
