import type { ComponentChildren, VNode } from "preact";
import type { ComparedThread, Comparison } from "../../server/protocol/comparison.ts";
import { count, joined } from "../../server/protocol/phrases.ts";
import { runCommand } from "../page/bridge.ts";
import { PathLabel, StatusLetter, useFirst } from "../page/changes.tsx";
import { briefUsage, duration, exactUsage } from "../page/figures.ts";
import { Check, Heading, Turns } from "./cells.tsx";
import { matrixOf } from "./matrix.ts";

const FIRST_ROWS = 20;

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

interface SectionProps {
  base: string;
  threads: ComparedThread[];
}

function Files({ base, threads }: SectionProps): VNode {
  const matrix = matrixOf(
    threads.map(({ files }) => files),
    ({ path }) => path,
  );
  const [rows, more] = useFirst(matrix, FIRST_ROWS);
  return (
    <tbody class="matrix">
      <tr>
        <th scope="row">Files</th>
        {threads.map(({ thread, files, lines }) => (
          <td key={thread.id}>
            {count(files.length, "file")} <span class="lines added">+{lines.added}</span>{" "}
            <span class="lines deleted">−{lines.removed}</span>
          </td>
        ))}
      </tr>
      {rows.map(({ key, cells }) => (
        <tr key={key}>
          <th scope="row">
            <PathLabel path={key} />
          </th>
          {cells.map((change, index) => (
            <ChangeCell key={index} change={change} base={base} compared={threads[index]} />
          ))}
        </tr>
      ))}
      <MoreRow more={more} columns={threads.length} />
    </tbody>
  );
}

function Symbols({ base, threads }: SectionProps): VNode | null {
  const titleOf = ({ symbol: { container, name } }: ComparedThread["symbols"][number]): string =>
    container ? `${container}.${name}` : name;
  const matrix = matrixOf(
    threads.map(({ symbols }) => symbols),
    (change) => `${change.path}\0${titleOf(change)}`,
  );
  const [rows, more] = useFirst(matrix, FIRST_ROWS);
  if (matrix.length === 0) return null;
  return (
    <tbody class="matrix">
      <tr>
        <th scope="row">Symbols</th>
        {threads.map(({ thread, symbols }) => (
          <td key={thread.id}>{count(symbols.length, "symbol")}</td>
        ))}
      </tr>
      {rows.map(({ key, sample, cells }) => (
        <tr key={key}>
          <th scope="row">
            <span class="clipped" title={`${titleOf(sample)} in ${sample.path}`}>
              {titleOf(sample)} <span class="muted place">{sample.path}</span>
            </span>
          </th>
          {cells.map((change, index) => (
            <ChangeCell key={index} change={change} base={base} compared={threads[index]} />
          ))}
        </tr>
      ))}
      <MoreRow more={more} columns={threads.length} />
    </tbody>
  );
}

interface ChangeCellProps {
  change: Pick<ComparedThread["symbols"][number], "path" | "status"> | undefined;
  base: string;
  compared: ComparedThread | undefined;
}

function ChangeCell({ change, base, compared }: ChangeCellProps): VNode {
  if (!change || !compared) {
    return (
      <td>
        <span class="change row">
          <None />
        </span>
      </td>
    );
  }
  const { path, status } = change;
  const { id, name } = compared.thread;
  return (
    <td>
      <button
        type="button"
        class="change row"
        aria-label={`${path}: ${status} on ${name}`}
        title="Open Changes"
        onClick={() => runCommand("diffBetween", { from: base, to: id, path })}
      >
        <StatusLetter status={status} />
        <span class="muted">{status}</span>
      </button>
    </td>
  );
}

function MoreRow({ more, columns }: { more: ComponentChildren; columns: number }): VNode | null {
  if (!more) return null;
  return (
    <tr>
      <th scope="row">{more}</th>
      <td colSpan={columns} />
    </tr>
  );
}

function None(): VNode {
  return (
    <span class="none" role="img" aria-label="none">
      –
    </span>
  );
}
