import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { common } from "./bridge.ts";

/** Something that a button or a menu does. */
export interface Action {
  title: string;
  run: () => void;
  disabled?: boolean;
}

/** The second click of a double click is no wish to do it twice. */
function once(run: () => void): (event: MouseEvent) => void {
  return ({ detail }) => detail < 2 && run();
}

export function Icon({ name, label }: { name: string; label?: string }): VNode {
  const spin = name === "loading" ? " codicon-modifier-spin" : "";
  const className = `codicon codicon-${name}${spin}`;
  return label ? (
    <span class={className} role="img" aria-label={label} title={label} />
  ) : (
    <span class={className} aria-hidden="true" />
  );
}

export function IconButton({
  icon,
  title,
  hint,
  run,
  disabled,
}: Action & { icon: string; hint?: string }): VNode {
  return (
    <button
      type="button"
      class="icon-button"
      aria-label={title}
      title={hint ? `${title}: ${hint}` : title}
      disabled={disabled}
      onClick={once(run)}
    >
      <Icon name={icon} />
    </button>
  );
}

interface ButtonProps extends Action {
  look?: "primary" | "secondary" | "link";
  hint?: string;
  icon?: string;
}

export function Button({ title, run, disabled, look = "secondary", hint, icon }: ButtonProps): VNode {
  return (
    <button type="button" class={`button ${look}`} title={hint} disabled={disabled} onClick={once(run)}>
      {icon && <Icon name={icon} />}
      {title}
    </button>
  );
}

export function CopyButton({ text }: { text: string }): VNode {
  const [copied, setCopied] = useState(false);
  const copy = (): void => {
    common.act("copy", { text });
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  };
  return <IconButton icon={copied ? "check" : "copy"} title={copied ? "Copied" : "Copy"} run={copy} />;
}

interface DisclosureProps {
  summary: ComponentChildren;
  /** Called only while it is open, so that a closed one costs nothing. */
  content: () => ComponentChildren;
  /** Holds until the person opens or closes it. */
  open?: boolean;
  class?: string;
}

export function Disclosure({
  summary,
  content,
  open = false,
  class: className = "",
}: DisclosureProps): VNode {
  const [chosen, choose] = useState<boolean>();
  const isOpen = chosen ?? open;
  return (
    <div class={`disclosure ${className}`}>
      <button type="button" class="summary" aria-expanded={isOpen} onClick={() => choose(!isOpen)}>
        {summary}
        <Icon name={isOpen ? "chevron-down" : "chevron-right"} />
      </button>
      {isOpen && <div class="content">{content()}</div>}
    </div>
  );
}

/** Moves among a toolbar's or a menu's buttons with the arrow keys. */
export function moveFocus(event: KeyboardEvent, back: string, forward: string): void {
  const buttons = Array.from(
    (event.currentTarget as HTMLElement).querySelectorAll<HTMLElement>("button:enabled"),
  );
  const at = buttons.indexOf(document.activeElement as HTMLElement);
  const next = { [back]: at - 1, [forward]: (at + 1) % buttons.length, Home: 0, End: -1 }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  event.stopPropagation();
  buttons.at(next)?.focus();
}

export function Loading(): VNode {
  return (
    <div class="welcome">
      <Icon name="loading" label="Loading" />
    </div>
  );
}
