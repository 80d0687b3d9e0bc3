/** A map that forgets its least recently used entries once their sizes add up to more than its capacity. */
export class Recent<Value> {
  readonly #entries = new Map<string, { value: Value; size: number }>();
  #size = 0;

  constructor(private readonly capacity: number) {}

  get(key: string): Value | undefined {
    const entry = this.#entries.get(key);
    if (!entry) return undefined;
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    return entry.value;
  }

  set(key: string, value: Value, size: number): void {
    this.#forget(key);
    for (const oldest of this.#entries.keys()) {
      if (this.#size + size <= this.capacity) break;
      this.#forget(oldest);
    }
    this.#entries.set(key, { value, size });
    this.#size += size;
  }

  #forget(key: string): void {
    this.#size -= this.#entries.get(key)?.size ?? 0;
    this.#entries.delete(key);
  }
}
