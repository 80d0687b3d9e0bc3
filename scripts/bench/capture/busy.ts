/** How long `status` waits while each heavy operation deals with a large part of the tree. */
import { randomUUID } from "node:crypto";
import { startEndpoint } from "../endpoint.ts";
import { duration, timed } from "../measure.ts";
import { slowestStatus } from "../rpc-client.ts";
import { run } from "./contender.ts";
import { Forkpoint } from "./forkpoint.ts";
import type { Field, Line } from "./rows.ts";

const CHANGED_FILES = 20_000;

export async function busy({ checkout, edited }: Field): Promise<Line[]> {
  await checkout.reset();
  const endpoint = await startEndpoint();
  const own = new Forkpoint(checkout.name, checkout.folder, endpoint.env);
  const { call } = own;
  // On the same connection, it would wait behind a long answer.
  const asking = new Forkpoint(checkout.name, checkout.folder);
  const lines: Line[] = [];
  const during = async <Value>(what: string, start: () => Promise<Value>): Promise<Value> => {
    const work = start();
    let slowest = 0;
    const time = await timed(async () => (slowest = await slowestStatus(asking.call, work)));
    lines.push([`Slowest \`status\` during ${what}`, duration(slowest), `which took ${duration(time)}`]);
    return work;
  };
  try {
    const first = await own.capture();
    await asking.hostPid();
    await during("`show` of the first capture", () => call("show", { target: first }));
    await call("addNote", { path: edited[0] ?? "", text: "It is followed through all of this." });
    const start = await own.capture();
    const prompt = `$ git ls-files -z '*.c' | head -z -n ${CHANGED_FILES} | xargs -0 sed -i '$a // ${randomUUID()}'`;
    const { capture, turn } = await during(
      `a turn that changes ${CHANGED_FILES.toLocaleString("en")} files`,
      () => call("run", { prompt, approve: true }),
    );
    await during("its review", () => call("review", { brief: true }));
    await during("its diff", () => call("diff", { from: start, to: capture }));
    await during("its patch", () => call("exportPatch", { thread: "main" }));
    await during("its revert", () => call("revert", { turn }));
    await during("a goto to it", () => own.goto(capture));
    await run("git", ["checkout", "--quiet", "."], own.folder);
    await during("a capture after git took it back", () => own.capture());
    await during("a scratch fork", () => call("fork", { from: capture, sandbox: "scratch" }));
    await during("`storage`", () => call("storage", {}));
    await during("`verify`", () => call("verify", {}));
    return lines;
  } finally {
    await asking.leave();
    await own.reset();
    endpoint.close();
  }
}
