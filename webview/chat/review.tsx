import type { VNode } from "preact";
import { spotTitle } from "../../server/protocol/notes.ts";
import type { PendingFileRow } from "../../server/protocol/panels/chat-state.ts";
import { count, noteTitle } from "../../server/protocol/phrases.ts";
import type { TurnView } from "../../server/protocol/turn-view.ts";
import { runCommand } from "../page/bridge.ts";
import { PathLabel, StatusLetter } from "../page/changes.tsx";
import { Button, Disclosure, Icon, IconButton } from "../page/controls.tsx";
import { useFirst } from "../page/use-first.tsx";

/** The files that have pending hunks, folded into one line above the text box. */
export function PendingFiles({ files }: { files: PendingFileRow[] }): VNode | null {
  const [shown, more] = useFirst(files, 100);
  if (files.length === 0) return null;
  const hunks = files.reduce((sum, file) => sum + file.hunks, 0);
  const title = `${count(hunks, "hunk")} in ${count(files.length, "file")}`;
  return (
    <section class="pending" aria-label="Pending changes">
      <Disclosure
        summary={
          <span class="clipped" title={title}>
            {title}
          </span>
        }
        content={() => (
          <ul>
            {shown.map((file) => (
              <FileRow key={file.path} file={file} />
            ))}
            {more && <li>{more}</li>}
          </ul>
        )}
      />
      <div class="row all">
        <Button look="link" title="Keep All" run={() => runCommand("keepAll", {})} />
        <Button look="link" title="Undo All" run={() => runCommand("undoAll", {})} />
      </div>
    </section>
  );
}

function FileRow({ file: { path, status, hunks, isFlagged } }: { file: PendingFileRow }): VNode {
  return (
    <li class="row">
      <button
        type="button"
        class="change row"
        aria-label={`${path}, ${count(hunks, "hunk")}`}
        onClick={() => runCommand("openPending", { path })}
      >
        <StatusLetter status={status} />
        <PathLabel path={path} />
        {isFlagged && <Icon name="warning" label="Changes code under a constraint" />}
        <span class="muted">{hunks}</span>
      </button>
      <IconButton icon="check" title={`Keep ${path}`} run={() => runCommand("keepFile", { path })} />
      <IconButton icon="discard" title={`Undo ${path}`} run={() => runCommand("undoFile", { path })} />
    </li>
  );
}

/** What a finished turn's summary has to point out: the constraints that it touched, and how its check went. */
export function Findings({
  turn: { capture, check, checking, constraints = [] },
  thread,
}: {
  turn: TurnView;
  thread: string;
}): VNode {
  const target = { thread, capture };
  const isFailed = !checking && check !== undefined && check.exitCode !== 0;
  return (
    <>
      {constraints.map((note) => (
        <p key={note.id} class="aside flagged">
          <Icon name="warning" />
          <span>
            Changes{" "}
            <Button
              look="link"
              title={spotTitle(note)}
              run={() => runCommand("showNote", { note: note.id })}
            />
            , which has a constraint: {noteTitle(note, 200)}
          </span>
        </p>
      ))}
      {checking && (
        <p class="aside">
          <Icon name="loading" />
          Check running…
        </p>
      )}
      {check && !checking && (
        <p class={`aside verdict ${isFailed ? "failed" : "passed"}`}>
          <Icon name={isFailed ? "error" : "pass"} />
          <span>
            <Button
              look="link"
              title={isFailed ? "Check failed" : "Check passed"}
              hint={`Show the output of ${check.command}`}
              run={() => runCommand("showCheck", target)}
            />
            {isFailed && (
              <Button
                look="link"
                title="Ask the agent to fix it"
                run={() => runCommand("fixCheck", target)}
              />
            )}
            {isFailed && (
              <Button
                look="link"
                title="Find the turn…"
                hint="Find the Turn That Broke It"
                run={() => runCommand("bisect", target)}
              />
            )}
          </span>
        </p>
      )}
    </>
  );
}
