import type { VNode } from "preact";
import {
  type CheckResult,
  type ComparedThread,
  type ComparedTurn,
  isUnderway,
} from "../../server/protocol/comparison.ts";
import { threadIconName, threadTitle, titleAmong } from "../../server/protocol/phrases.ts";
import { common, runCommand } from "../page/bridge.ts";
import { CommandOutput } from "../page/command-output.tsx";
import { Button, Disclosure, Icon } from "../page/controls.tsx";
import { duration } from "../page/figures.ts";
import { Markdown } from "../page/markdown.tsx";
import { MenuButton } from "../page/menu.tsx";
import { useFirst } from "../page/use-first.tsx";

/** A thread's name and standing, and what can be done with it. */
export function Heading({
  compared: { thread, attempt },
  all,
}: {
  compared: ComparedThread;
  all: ComparedThread[];
}): VNode {
  const { id, name, status, current, running } = thread;
  const target = { thread: id };
  const working = attempt && isUnderway(attempt) ? attempt.state : running && "running";
  const underway = thread.asking ? "waiting for approval" : working;
  const stopped =
    attempt?.state === "cancelled" && (thread.ended === "completed" ? "stopped in its check" : "stopped");
  const others = all.map((each) => each.thread).filter((other) => other.id !== id);
  const title = titleAmong(thread, others);
  const groups = [
    [
      { title: "Show Chat", run: () => common.act("look", target) },
      { title: "Open Changes", run: () => runCommand("diff", target) },
    ],
    others.map((other) => ({
      title: `Diff with ${titleAmong(other, [thread, ...others])}`,
      run: () => runCommand("diffBetween", { from: other.id, to: id }),
    })),
    [
      { title: "Rename…", run: () => runCommand("rename", target) },
      status === "abandoned"
        ? { title: "Reopen", run: () => runCommand("reopen", target) }
        : { title: "Drop…", run: () => runCommand("drop", target) },
    ],
  ];
  return (
    <th scope="col" aria-label={title}>
      <div class="row name">
        <Icon name={underway ? "loading" : threadIconName(thread)} />
        <span class="clipped" title={`${threadTitle(thread)} (${name})`}>
          {title}
        </span>
        {[current && "current", status !== "active" && status, underway, stopped].map(
          (word) =>
            word && (
              <span key={word} class="tag">
                {word}
              </span>
            ),
        )}
      </div>
      <div class="buttons">
        {underway ? (
          <Button icon="debug-stop" title="Stop" run={() => runCommand("stop", target)} />
        ) : (
          <>
            <Button
              look="primary"
              icon="rocket"
              title="Ship"
              hint="Make this the line to go on with"
              disabled={status === "shipped"}
              run={() => runCommand("ship", target)}
            />
            <Button
              title="Go Here"
              hint="Bring the folder to this thread"
              run={() => runCommand("goto", target)}
            />
          </>
        )}
        <MenuButton title={`More Actions for ${title}`} groups={groups} />
      </div>
    </th>
  );
}

export function Check({ check: { command, exitCode, durationMs, output } }: { check: CheckResult }): VNode {
  const passed = exitCode === 0;
  const verdict = passed ? "Passed" : exitCode === null ? "Stopped" : "Failed";
  return (
    <Disclosure
      class={passed ? "check passed" : "check failed"}
      summary={
        <>
          <Icon name={passed ? "pass" : "error"} />
          <span class="verdict">{verdict}</span>
          <span class="clipped">
            {duration(durationMs)} · {command}
          </span>
        </>
      }
      content={() => (
        <CommandOutput text={`$ ${command}\n${output}${exitCode ? `\n[Exit code ${exitCode}]` : ""}`} />
      )}
    />
  );
}

export function Turns({ turns }: { turns: ComparedTurn[] }): VNode {
  const [shown, more] = useFirst(turns, 4);
  return (
    <div class="exchanges">
      {shown.map(({ id, prompt, answer, outcome }) => (
        <div key={id} class="exchange">
          <p class="asked verbatim bounded" dir="auto">
            {prompt}
          </p>
          <div class="bounded">
            <Markdown text={answer} />
          </div>
          {outcome && outcome.status !== "completed" && (
            <p class="ending">{outcome.error?.message ?? `The turn was ${outcome.status}.`}</p>
          )}
        </div>
      ))}
      {more}
    </div>
  );
}

export function None(): VNode {
  return (
    <span class="none" role="img" aria-label="none">
      –
    </span>
  );
}
