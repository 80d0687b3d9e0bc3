import type { ComponentChildren, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import {
  authorName,
  captureIconName,
  captureTitle,
  count,
  shortId,
  threadTitle,
} from "../../server/protocol/phrases.ts";
import { type FileChange, isRoutine } from "../../server/protocol/snapshot.ts";
import { runCommand } from "../page/bridge.ts";
import { PathLabel, StatusLetter } from "../page/changes.tsx";
import { Button, Icon, IconButton } from "../page/controls.tsx";
import { exactTime } from "../page/figures.ts";
import { MenuButton } from "../page/menu.tsx";
import { report } from "../page/problems.ts";
import { useFirst } from "../page/use-first.tsx";
import { actionsOf } from "./actions.ts";
import { extension } from "./extension.ts";
import type { Picked } from "./list.tsx";
import type { Row } from "./rows.ts";

interface DetailsProps {
  row: Row;
  other: Row | undefined;
  pick: (picked: Picked) => void;
}

/** One capture's prompt and files, or what differs between two. */
export function Details({ row, other, pick }: DetailsProps): VNode {
  const isPair = other !== undefined && other !== row;
  const [older, newer] = other && other.capture.time <= row.capture.time ? [other, row] : [row, other ?? row];
  return (
    <aside class="details" aria-label="Details">
      <div class="row">
        <Icon name={isPair ? "git-compare" : captureIconName(row.capture)} />
        <h2 class="spacer clipped">{isPair ? "Two captures" : captureTitle({ kind: row.capture.kind })}</h2>
        <IconButton icon="close" title="Close Details" run={() => pick({})} />
      </div>
      {isPair ? (
        <Pair key={older.capture.id + newer.capture.id} older={older} newer={newer} />
      ) : (
        <Single key={row.capture.id} row={row} other={other} pick={pick} />
      )}
    </aside>
  );
}

function Single({ row, other, pick }: DetailsProps): VNode {
  const { capture, thread } = row;
  const { id, label, outcome, git } = capture;
  const { fork, goto, all } = actionsOf(row, pick);
  const shown = useAnswer(() => extension.ask("show", { capture: id }));
  const skipped = shown?.skipped.filter((skip) => !isRoutine(skip)) ?? [];
  const fact = (term: string, value: ComponentChildren): ComponentChildren =>
    value && (
      <>
        <dt>{term}</dt>
        <dd>{value}</dd>
      </>
    );
  return (
    <>
      {label && (
        <p class="label verbatim" dir="auto">
          {label}
        </p>
      )}
      <div class="buttons">
        <Button look="primary" icon="repo-forked" {...fork} />
        <Button {...goto} />
        <MenuButton title="More Actions" groups={all} />
      </div>
      {other && (
        <p class="muted" role="status">
          Pick another capture to compare this one with.
        </p>
      )}
      <dl>
        {fact("Thread", thread ? threadTitle(thread) : "None: made while visiting")}
        {fact("Dropped", thread?.status === "abandoned" && (thread.reason ?? "No reason given"))}
        {fact("By", authorName(capture.author))}
        {fact("When", exactTime(capture.time))}
        {fact(
          "Ended",
          outcome && outcome.status !== "completed" && (outcome.error?.message ?? outcome.status),
        )}
        {fact("Git", git?.commit && `${git.branch ?? "detached"} at ${shortId(git.commit)}`)}
        {fact("Left out", skipped.length > 0 && count(skipped.length, "path"))}
        {fact("Id", <code>{shortId(id)}</code>)}
      </dl>
      {shown && <Files files={shown.files} open={(path) => runCommand("diff", { capture: id, path })} />}
    </>
  );
}

function Pair({ older, newer }: { older: Row; newer: Row }): VNode {
  const sides = { from: older.capture.id, to: newer.capture.id };
  const files = useAnswer(() => extension.ask("diff", sides));
  const [first, second] = [older.thread?.id, newer.thread?.id];
  const side = ({ capture, thread }: Row): VNode => (
    <dd class="clipped">
      {captureTitle(capture)} <span class="muted place">{thread && threadTitle(thread)}</span>
    </dd>
  );
  return (
    <>
      <dl>
        <dt>From</dt>
        {side(older)}
        <dt>To</dt>
        {side(newer)}
      </dl>
      <div class="buttons">
        {first && second && first !== second && (
          <Button
            look="primary"
            title="Compare Threads"
            run={() => extension.act("compare", { threads: [first, second] })}
          />
        )}
      </div>
      {files && <Files files={files} open={(path) => runCommand("diffBetween", { ...sides, path })} />}
    </>
  );
}

function Files({ files, open }: { files: FileChange[]; open: (path?: string) => void }): VNode {
  const [first, more] = useFirst(files, 100);
  return (
    <section aria-label="Changed files">
      <div class="row">
        <h3 class="spacer">{count(files.length, "file")} changed</h3>
        <IconButton
          icon="diff-multiple"
          title="Open All Changes"
          disabled={files.length === 0}
          run={() => open()}
        />
      </div>
      <ul>
        {first.map(({ path, status }) => (
          <li key={path}>
            <button
              type="button"
              class="change row"
              aria-label={`${path}, ${status}`}
              onClick={() => open(path)}
            >
              <StatusLetter status={status} />
              <PathLabel path={path} />
            </button>
            <IconButton
              icon="filter"
              title={`Filter by ${path}`}
              run={() => extension.act("filterByFile", { path })}
            />
          </li>
        ))}
      </ul>
      {more}
    </section>
  );
}

/** Holding an arrow key down passes many rows, and only the one that it stops on is worth asking about. */
const SETTLE_MS = 50;

/** Asks once for the life of a component. */
function useAnswer<Value>(ask: () => Promise<Value>): Value | undefined {
  const [value, setValue] = useState<Value>();
  useEffect(() => {
    const timer = setTimeout(() => void ask().then(setValue, report), SETTLE_MS);
    return () => clearTimeout(timer);
  }, []);
  return value;
}
