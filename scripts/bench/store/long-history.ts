import { join } from "node:path";
import { runCommandLine } from "../../built.ts";
import { writeInto } from "../../files.ts";
import { duration, timed, turnAbout } from "../measure.ts";
import { connect, type RpcClient } from "../rpc-client.ts";

interface Subject {
  folder: string;
  home: string;
}

/** A store of 10,000 captures on 500 threads, turn about with one of 10 captures. */
export async function measureLongHistory(work: string): Promise<string[][]> {
  const subjects = [await build(join(work, "long"), 500, 20), await build(join(work, "short"), 1, 10)];
  const rows = [["", "10,000 captures on 500 threads", "10 captures", "Ratio"]];
  const note = (what: string, medians: Map<unknown, number>): void => {
    const [long = 0, short = 0] = medians.values();
    rows.push([what, duration(long), duration(short), (long / short).toFixed(2)]);
  };

  const listCold = async (subject: Subject): Promise<number> => {
    const time = await timed(() => runCli(subject, "threads", "--json"));
    runCli(subject, "host", "stop");
    return time;
  };
  note("`forkpoint threads` with no host running", await turnAbout(subjects, 10, listCold));

  const hosts = await Promise.all(subjects.map(({ folder, home }) => connect(folder, home)));
  const measure = (
    rounds: number,
    work: (host: RpcClient) => Promise<unknown>,
  ): Promise<Map<RpcClient, number>> => turnAbout(hosts, rounds, (host) => timed(() => work(host)));
  try {
    note("Fork", await measure(50, (host) => host.call("fork", {})));
    note("Verify", await measure(1, (host) => host.call("verify", {})));
    return rows;
  } finally {
    for (const host of hosts) await host.stop();
  }
}

/** Every capture is made by the real host, and changes one of 100 files. */
async function build(base: string, threads: number, capturesEach: number): Promise<Subject> {
  const subject = { folder: join(base, "project"), home: join(base, "home") };
  const write = (serial: number): void =>
    writeInto(
      subject.folder,
      `folder${serial % 10}/file${serial % 100}.txt`,
      `${"A line that stays.\n".repeat(50)}${serial}\n`,
    );
  let serial = 0;
  while (serial < 100) write(serial++);

  const host = await connect(subject.folder, subject.home);
  try {
    for (let thread = 0; thread < threads; thread++) {
      if (thread > 0) await host.call("fork", {});
      for (let capture = 0; capture < capturesEach; capture++) {
        write(serial++);
        await host.call("capture", {});
      }
    }
  } finally {
    await host.stop();
  }
  return subject;
}

function runCli({ folder, home }: Subject, ...args: string[]): void {
  runCommandLine(folder, { ...process.env, FORKPOINT_HOME: home }, ...args);
}
