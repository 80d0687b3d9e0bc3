import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";

/** What Linux says of the host's process. */

export function peakMemoryMB(pid: number): number {
  return (Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) * 1024) / 1e6;
}

export function cpuMilliseconds(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").replace(/.*\) /, "").split(" ");
  const [user, system] = fields.slice(11, 13);
  return (Number(user) + Number(system)) * TICK_MS;
}

/** How many files in `folder` the process opens during `work`, by `strace`. It must open one. */
export async function filesOpened(
  pid: number,
  folder: string,
  work: () => Promise<unknown>,
): Promise<number> {
  const tracer = spawn("strace", ["-f", "-e", "trace=open,openat", "-s", "4096", "-p", String(pid)]);
  const closed = once(tracer, "close");
  let trace = "";
  tracer.stderr.setEncoding("utf8").on("data", (text: string) => (trace += text));
  await once(tracer.stderr, "data");
  if (!trace.includes("attached")) throw new Error(`The host cannot be traced: ${trace}`);
  await work();
  tracer.kill("SIGINT");
  await closed;
  const opened = trace
    .split("\n")
    .filter((line) => line.includes(`"${folder}/`) && !line.includes("O_DIRECTORY"));
  if (opened.length === 0) throw new Error("The trace shows no file being read, so it cannot be trusted.");
  return new Set(opened.map((line) => line.split('"')[1])).size;
}

const TICK_MS = 10;
