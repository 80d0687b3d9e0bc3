/** Finds changes with no watcher's help: one `lstat` for each file and folder, on all cores, and nothing else. */
import type { Modules } from "../base/shared-loop.ts";
import { SharedLoop, sharedBytes, sharedNumbers } from "../base/shared-loop.ts";
import { encodePath } from "../protocol/path-bytes.ts";
import type { Baseline } from "./baseline.ts";

export class Sweep {
  readonly #paths: string[];
  readonly #differs: Uint8Array;
  readonly #loop: SharedLoop<Job>;

  constructor(root: string, { paths, stamps }: Baseline) {
    const locations = encodePath(`${root}/${paths.join(`\0${root}/`)}\0`);
    const job = {
      locations: sharedBytes(locations.length),
      starts: sharedNumbers(paths.length + 1),
      stamps: sharedNumbers(stamps.length),
      differs: sharedBytes(paths.length),
    };
    job.locations.set(locations);
    job.stamps.set(stamps);
    for (let row = 1, at = 0; row <= paths.length; row++)
      job.starts[row] = at = job.locations.indexOf(0, at) + 1;
    this.#paths = paths;
    this.#differs = job.differs;
    this.#loop = new SharedLoop(compareStamps, job, paths.length);
  }

  /** The baseline's paths that have another stamp now, or are gone. */
  async run(signal?: AbortSignal): Promise<string[]> {
    await this.#loop.run(signal);
    const found: string[] = [];
    for (let row = -1; (row = this.#differs.indexOf(1, row + 1)) >= 0; ) found.push(this.#paths[row] ?? "");
    return found;
  }

  stop(): void {
    this.#loop.stop();
  }
}

interface Job {
  /** Absolute paths, each ended by a zero. */
  locations: Uint8Array;
  starts: Float64Array;
  stamps: Float64Array;
  differs: Uint8Array;
}

function compareStamps({ fs }: Modules, { locations, starts, stamps, differs }: Job): (row: number) => void {
  const options = { throwIfNoEntry: false } as const;
  return (row) => {
    const at = row * 5;
    try {
      const now = fs.lstatSync(
        locations.subarray(starts[row], (starts[row + 1] ?? 0) - 1) as Buffer,
        options,
      );
      const isSame =
        now !== undefined &&
        now.ctimeMs === stamps[at] &&
        now.mtimeMs === stamps[at + 1] &&
        now.size === stamps[at + 2] &&
        now.ino === stamps[at + 3] &&
        now.mode === stamps[at + 4];
      differs[row] = isSame ? 0 : 1;
    } catch {
      differs[row] = 1;
    }
  };
}
