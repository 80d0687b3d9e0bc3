/** The comparison page: threads side by side, from their fork point. */
import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Comparison } from "../../server/protocol/comparison.ts";
import type { CompareState } from "../../server/protocol/panels/compare.ts";
import { ago, captureTitle, count, oneLine, shortId, titleAmong } from "../../server/protocol/phrases.ts";
import { memory, runCommand } from "../page/bridge.ts";
import { Button, Icon, Loading } from "../page/controls.tsx";
import { NextStepTitles, Problems } from "../page/error-box.tsx";
import { extension } from "./extension.ts";
import { Table } from "./table.tsx";

export function Compare(): VNode {
  const [state, setState] = useState<CompareState>();
  useLayoutEffect(() => {
    extension.act("ready", {});
    return extension.listen((update) => {
      memory.write(update.subject);
      setState(update);
    });
  }, []);

  const { comparison, problem, nextSteps = {} } = state ?? {};
  return (
    <NextStepTitles value={nextSteps}>
      <main class="tab">
        {comparison && <Bar comparison={comparison} />}
        <Problems standing={problem} />
        {comparison && <Table comparison={comparison} />}
        {!comparison && !problem && <Loading />}
      </main>
    </NextStepTitles>
  );
}

/** The fork point, and what is done with several threads at once. */
function Bar({ comparison: { base, threads } }: { comparison: Comparison }): VNode {
  const [from, setFrom] = useState(threads[0]?.thread.id);
  const [to, setTo] = useState(threads[1]?.thread.id);
  const picker = (label: string, value: string | undefined, set: (id: string) => void): VNode => (
    <select
      class="field"
      aria-label={label}
      value={value}
      onChange={({ currentTarget }) => set(currentTarget.value)}
    >
      {threads.map(({ thread }) => (
        <option key={thread.id} value={thread.id}>
          {oneLine(
            titleAmong(
              thread,
              threads.map((each) => each.thread),
            ),
            30,
          )}
        </option>
      ))}
    </select>
  );
  return (
    <header class="bar">
      <h1 class="row">
        <Icon name="repo-forked" />
        <span class="clipped">
          {count(threads.length, "thread")} since “{oneLine(captureTitle(base), 60)}”{" "}
          <span class="muted place">
            {shortId(base.id)} · {ago(base.time)}
          </span>
        </span>
      </h1>
      <span class="spacer" />
      <div class="row">
        {picker("Diff from", from, setFrom)}
        <Icon name="arrow-both" />
        {picker("Diff to", to, setTo)}
        <Button
          icon="diff-multiple"
          title="Open Diff"
          disabled={from === to}
          run={() => runCommand("diffBetween", { from, to })}
        />
      </div>
      <Button
        icon="beaker"
        title="Run Check…"
        hint="Run a command on each thread's files"
        run={() => extension.act("check", {})}
      />
    </header>
  );
}
