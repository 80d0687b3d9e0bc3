const MiB = 1024 * 1024;
const CAPACITY = 64 * MiB;
const HOUR_MS = 3_600_000;
/** A file takes at least a block, whatever its size. */
const SMALLEST_COST = 4096;
/** The share of the free disk that the capacity never exceeds. */
const FREE_SHARE = 0.01;
/** The files of one scan past so many are a burst. */
const FEW_FILES = 50;
const BURST = "/burst";

/**
 * How many bytes of new contents automatic captures may store: 64 MiB at once, and at most as much again each hour.
 *
 * A file may add a version only while all that it has used is less than what is left for everyone. So a log that
 * grows without pause stops at half, and a file that is edited by hand finds room beside it. New files count
 * against their top folder as well, which holds a build that makes ever new names to the same share. So do all
 * files of a burst together, such as a build that rewrites thousands.
 */
export class Allowance {
  /** By path, or by top folder with its slash. Use is forgotten at the rate at which the allowance comes back. */
  readonly #used = new Map<string, number>();
  /** The size of each file that was refused. While it keeps that size it is part of a burst. */
  readonly #refused = new Map<string, number>();
  #filesThisScan = 0;
  #total = 0;
  #capacity = CAPACITY;
  #time = 0;

  /** `isOld` tells the files that a thread's capture holds. */
  constructor(private readonly isOld: (path: string) => boolean) {}

  refill(now: number, freeBytes: number): void {
    const kept = Math.exp((this.#time - now) / HOUR_MS);
    this.#time = now;
    this.#filesThisScan = 0;
    this.#total *= kept;
    this.#capacity = Math.min(CAPACITY, freeBytes * FREE_SHARE);
    for (const [account, used] of this.#used) {
      if (used * kept < SMALLEST_COST / 2) this.#used.delete(account);
      else this.#used.set(account, used * kept);
    }
  }

  covers(path: string, bytes: number): boolean {
    const left = this.#capacity - this.#total - Math.max(bytes, SMALLEST_COST);
    const isCovered = this.#accountsOf(path, bytes).every(
      (account) => (this.#used.get(account) ?? 0) <= left,
    );
    if (!isCovered) this.#refused.set(path, bytes);
    return isCovered;
  }

  spend(path: string, bytes: number): void {
    const cost = Math.max(bytes, SMALLEST_COST);
    this.#total += cost;
    for (const account of this.#accountsOf(path, bytes))
      this.#used.set(account, (this.#used.get(account) ?? 0) + cost);
    this.#refused.delete(path);
    this.#filesThisScan++;
  }

  #accountsOf(path: string, bytes: number): string[] {
    const isNew = !this.#used.has(path) && !this.isOld(path);
    const isInBurst = this.#filesThisScan >= FEW_FILES || this.#refused.get(path) === bytes;
    return [path, ...(isNew ? [path.slice(0, path.indexOf("/") + 1)] : []), ...(isInBurst ? [BURST] : [])];
  }
}
