import type { ComponentChildren, VNode } from "preact";
import type { ComparedThread, Comparison } from "../../server/protocol/comparison.ts";
import { count, joined } from "../../server/protocol/phrases.ts";
import { briefUsage, duration, exactUsage } from "../page/figures.ts";
import { Check, Heading, None, Turns } from "./cells.tsx";
import { Files, Symbols } from "./changes.tsx";

/** A column for each thread, and a row for each thing to judge them by. */
export function Table({ comparison: { base, threads } }: { comparison: Comparison }): VNode {
  /** A row that no thread has anything for is left out. */
  const row = (title: string, cell: (compared: ComparedThread) => ComponentChildren): ComponentChildren => {
    const cells = threads.map(cell);
    return (
      cells.some(Boolean) && (
        <tr>
          <th scope="row">{title}</th>
          {cells.map((content, index) => (
            <td key={index}>{content || <None />}</td>
          ))}
        </tr>
      )
    );
  };
  return (
    <div class="sheet" tabIndex={0} role="region" aria-label="Comparison">
      <table style={{ "--threads": threads.length }}>
        <thead>
          <tr>
            <td />
            {threads.map((compared) => (
              <Heading key={compared.thread.id} compared={compared} all={threads} />
            ))}
          </tr>
        </thead>
        <tbody class="facts">
          {row("Dropped because", ({ thread }) => thread.status === "abandoned" && thread.reason)}
          {row("Check", ({ check }) => check && <Check check={check} />)}
          {row("Agent", ({ agent }) => agent)}
          {row("Model", ({ model }) => model)}
          {row(
            "Instructions",
            ({ instructions }) => instructions && <p class="verbatim bounded">{instructions}</p>,
          )}
          {row("Conversation", ({ turns }) => turns.length > 0 && <Turns turns={turns} />)}
          {row(
            "Tokens",
            ({ usage }) => briefUsage(usage) && <span title={exactUsage(usage)}>{briefUsage(usage)}</span>,
          )}
          {row(
            "Time",
            ({ turns, durationMs }) =>
              turns.length > 0 && joined(duration(durationMs), count(turns.length, "turn")),
          )}
          {row("Stubs", ({ stubs }) => stubs && `${stubs.used.length} used, ${stubs.left.length} left`)}
          {row(
            "Not captured",
            ({ leftOut }) =>
              leftOut.length > 0 && <p class="bounded">{leftOut.map(({ path }) => path).join(", ")}</p>,
          )}
        </tbody>
        <Files base={base.id} threads={threads} />
        <Symbols base={base.id} threads={threads} />
      </table>
    </div>
  );
}
