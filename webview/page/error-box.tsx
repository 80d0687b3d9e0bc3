import { type ComponentChildren, createContext, type VNode } from "preact";
import { useContext } from "preact/hooks";
import { forEditor } from "../../server/protocol/advice.ts";
import type { ErrorValue } from "../../server/protocol/errors.ts";
import type { NextSteps } from "../../server/protocol/panels/bridge.ts";
import { common } from "./bridge.ts";
import { Button, Icon, IconButton } from "./controls.tsx";
import { useReported } from "./problems.ts";

export const NextStepTitles = createContext<NextSteps>({});

interface ErrorBoxProps {
  error: ErrorValue;
  dismiss?: () => void;
  /** Buttons to put before those of the error's own next steps. */
  children?: ComponentChildren;
}

/** What went wrong and why, with a button for the next step. */
export function ErrorBox({ error, dismiss, children }: ErrorBoxProps): VNode {
  const [{ code }, { message, hint }] = [error, forEditor(error)];
  const steps = useContext(NextStepTitles)[code] ?? [];
  return (
    <div class="callout error" role="alert">
      <Icon name="error" />
      <div class="words">
        <p>{message}</p>
        {hint && <p class="muted">{hint}</p>}
        <div class="buttons">
          {children}
          {steps.map((title, index) => (
            <Button key={title} title={title} run={() => common.act("nextStep", { code, index })} />
          ))}
        </div>
      </div>
      {dismiss && <IconButton icon="close" title="Dismiss" run={dismiss} />}
    </div>
  );
}

/** What keeps a page from showing its subject, and the last failure of something that the person asked for. */
export function Problems({ standing }: { standing: ErrorValue | undefined }): VNode {
  const [reported, dismiss] = useReported();
  return (
    <>
      {standing && <ErrorBox error={standing} />}
      {reported && <ErrorBox error={reported} dismiss={dismiss} />}
    </>
  );
}
