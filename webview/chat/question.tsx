import type { VNode } from "preact";
import type { Approval } from "../../server/protocol/caller.ts";
import type { AskedQuestion } from "../../server/protocol/panels/chat-state.ts";
import { joined } from "../../server/protocol/phrases.ts";
import { Button, Icon } from "../page/controls.tsx";
import { extension } from "./extension.ts";

/** Something that the agent may do only if the person agrees. */
export function QuestionCard({ question, others }: { question: AskedQuestion; others: number }): VNode {
  const { id, title, subject, rules, always, asker } = question;
  const answer = (approval: Approval) => () => extension.act("answer", { question: id, approval });
  const origin = joined(asker && `Asked by ${asker}`, others > 0 && `${others} more waiting`);
  return (
    <section class="question" aria-label="Approval" onClickCapture={ignoreSecondClick}>
      <h2 class="row">
        <Icon name="shield" />
        {title}
      </h2>
      {origin && <p class="muted">{origin}</p>}
      <pre class="output">{withNothingHidden(subject)}</pre>
      <div class="buttons">
        <Button look="primary" title="Allow" run={answer("allow")} />
        {(rules.length > 0 || always) && <Button title="Always Allow" run={answer("always")} />}
        <Button title="Deny" run={answer("deny")} />
      </div>
      {rules.length > 0 && (
        <p class="muted">
          Always covers: {withNothingHidden(rules.map(({ pattern }) => pattern).join(", "))}
        </p>
      )}
      {always && <p class="muted">Always means: {withNothingHidden(always)}</p>}
    </section>
  );
}

/** The next question takes this one's place, and a double click must not answer that too. */
function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail > 1) event.stopPropagation();
}

/** What is approved must be what is read, so invisible characters and long gaps are spelled out. */
function withNothingHidden(text: string): string {
  return text
    .replaceAll(/[^\P{C}\n\t]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`)
    .replaceAll(/\s{40,}|\n{4,}/g, (gap) => `${gap.includes("\n") ? "\n" : " "}⟨${gap.length} blanks⟩ `);
}
