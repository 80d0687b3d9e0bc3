import type { ComponentChildren, VNode } from "preact";
import type { ComparedThread } from "../../server/protocol/comparison.ts";
import { changeTitle, type SymbolChange } from "../../server/protocol/notes.ts";
import { count, threadTitle } from "../../server/protocol/phrases.ts";
import { runCommand } from "../page/bridge.ts";
import { PathLabel, StatusLetter } from "../page/changes.tsx";
import { IconButton } from "../page/controls.tsx";
import { useFirst } from "../page/use-first.tsx";
import { None } from "./cells.tsx";

interface Sides {
  /** The common fork point. */
  base: string;
  threads: ComparedThread[];
}

export function Files(sides: Sides): VNode {
  const total = ({ files, lines }: ComparedThread): VNode => (
    <>
      {count(files.length, "file")} <span class="lines added">+{lines.added}</span>{" "}
      <span class="lines deleted">−{lines.removed}</span>
    </>
  );
  return <Matrix {...sides} title="Files" total={total} changesOf={({ files }) => files} />;
}

export function Symbols(sides: Sides): VNode | null {
  if (sides.threads.every(({ symbols }) => symbols.length === 0)) return null;
  const changesOf = ({ symbols }: ComparedThread): Change[] =>
    symbols.map(({ path, status, from, symbol: { container, name } }) => ({
      path,
      status,
      from,
      symbol: container ? `${container}.${name}` : name,
    }));
  return (
    <Matrix
      {...sides}
      title="Symbols"
      total={({ symbols }) => count(symbols.length, "symbol")}
      changesOf={changesOf}
    />
  );
}

type Change = Pick<SymbolChange, "path" | "status" | "from"> & { symbol?: string };

interface MatrixProps extends Sides {
  title: string;
  total: (compared: ComparedThread) => ComponentChildren;
  changesOf: (compared: ComparedThread) => Change[];
}

const FIRST_ROWS = 20;

/** A row for each thing that any thread changed, so that it shows at a glance where they overlap. */
function Matrix({ base, threads, title, total, changesOf }: MatrixProps): VNode {
  const columns = threads.map((compared) => ({
    compared,
    changes: new Map(changesOf(compared).map((change) => [`${change.path}\0${change.symbol}`, change])),
  }));
  const all = [...new Map(columns.flatMap(({ changes }) => [...changes]))].sort(([a], [b]) =>
    a < b ? -1 : 1,
  );
  const [rows, more] = useFirst(all, FIRST_ROWS);
  return (
    <tbody class="matrix">
      <tr>
        <th scope="row">{title}</th>
        {threads.map((compared) => (
          <td key={compared.thread.id}>{total(compared)}</td>
        ))}
      </tr>
      {rows.map(([key, { path, symbol }]) => (
        <tr key={key}>
          <th scope="row">
            {symbol === undefined ? (
              <PathLabel path={path} />
            ) : (
              <span class="clipped" title={`${symbol} in ${path}`}>
                {symbol} <span class="muted place">{path}</span>
              </span>
            )}
          </th>
          {columns.map(({ compared, changes }) => (
            <td key={compared.thread.id}>
              <Cell change={changes.get(key)} base={base} compared={compared} />
            </td>
          ))}
        </tr>
      ))}
      {more && (
        <tr>
          <th scope="row">{more}</th>
          <td colSpan={threads.length} />
        </tr>
      )}
    </tbody>
  );
}

interface CellProps {
  change: Change | undefined;
  base: string;
  compared: ComparedThread;
}

function Cell({ change, base, compared: { thread, spans } }: CellProps): VNode {
  if (!change) {
    return (
      <span class="change row">
        <None />
      </span>
    );
  }
  const { path, status, from, symbol = path } = change;
  const what = changeTitle(status, from);
  const open = (
    <button
      type="button"
      class="change row"
      aria-label={`${symbol}: ${what} on ${threadTitle(thread)}`}
      title="Open Changes"
      onClick={() =>
        runCommand(
          "diffBetween",
          spans.find((span) => span.path === path) ?? { from: base, to: thread.id, path },
        )
      }
    >
      <StatusLetter status={status} />
      <span class="muted clipped">{what}</span>
    </button>
  );
  if (change.symbol !== undefined || thread.current || !thread.tip) return open;
  const capture = thread.tip;
  return (
    <div class="row">
      {open}
      <IconButton
        icon="arrow-down"
        title={`Restore ${path} from ${threadTitle(thread)}`}
        run={() => runCommand("restore", { capture, path })}
      />
    </div>
  );
}
