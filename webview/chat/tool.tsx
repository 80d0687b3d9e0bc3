import type { VNode } from "preact";
import type { ToolAction } from "../../server/protocol/conversation.ts";
import type { ToolItem } from "../../server/protocol/turn-view.ts";
import { CommandOutput } from "../page/command-output.tsx";
import { Disclosure, Icon } from "../page/controls.tsx";
import { Chip } from "./chip.tsx";

/** A tool call in one line, which opens to what it was given and what came back. */
export function Tool({ tool }: { tool: ToolItem }): VNode {
  const { status, output, stubbed } = tool;
  const [icon, verb, subject] = wordsFor(tool);
  // An edit that waits for approval has its diff in the question.
  const isPrinting = status === "running" && output !== "" && tool.action !== "edit";
  const summary = (
    <>
      <Icon name={status === "running" ? "loading" : status === "failed" ? "error" : icon} />
      <span class="verb clipped">{verb}</span>
      <span class={`subject clipped ${isAboutPath(tool) ? "path" : ""}`} title={subject}>
        <bdi dir="ltr">{subject}</bdi>
      </span>
      {status !== "ok" && status !== "running" && <span class="tag">{status}</span>}
      {stubbed && (
        <span class="tag" title="Answered from the record.">
          stub
        </span>
      )}
    </>
  );
  return (
    <Disclosure
      class={`tool ${status}`}
      summary={summary}
      open={isPrinting || tool.action === "plan"}
      content={() => <Details tool={tool} />}
    />
  );
}

function isAboutPath({ name, action }: ToolItem): boolean {
  if (action) return ["read", "edit", "delete", "move"].includes(action);
  return name.endsWith("_file") || name === "get_diagnostics";
}

function wordsFor({ name, action, subject }: ToolItem): [icon: string, verb: string, subject: string] {
  const [, server, served] = /^mcp__(.+?)__(.+)$/.exec(name) ?? [];
  if (server) return ["plug", server, `${served} ${subject === name ? "" : subject}`.trim()];
  if (action && action !== "other") {
    const [icon, verb] = actions[action];
    // Until it knows the file or the command, an agent may give only the verb as a title.
    return [icon, verb, subject === verb ? "" : subject];
  }
  if (action) return ["tools", name === action ? "Tool" : name, subject];
  return [...((Object.hasOwn(manners, name) && manners[name]) || (["tools", name] as const)), subject];
}

/** The icon and the verb of each of our own tools. */
const manners: Record<string, [icon: string, verb: string]> = {
  add_note: ["note", "Note"],
  delete_file: ["trash", "Delete"],
  edit_file: ["edit", "Edit"],
  fetch_url: ["globe", "Fetch"],
  fork_thread: ["repo-forked", "Fork"],
  get_diagnostics: ["warning", "Problems"],
  list_files: ["list-tree", "List"],
  read_file: ["eye", "Read"],
  run_command: ["terminal", "Run"],
  search_files: ["search", "Search"],
  search_history: ["history", "Search history"],
  search_knowledge: ["book", "Search knowledge"],
  write_file: ["new-file", "Write"],
};

/** The same for each kind of a hosted agent's tools. */
const actions: Record<Exclude<ToolAction, "other">, [icon: string, verb: string]> = {
  delete: ["trash", "Delete"],
  edit: ["edit", "Edit"],
  execute: ["terminal", "Run"],
  fetch: ["globe", "Fetch"],
  move: ["arrow-right", "Move"],
  plan: ["checklist", "Plan"],
  read: ["eye", "Read"],
  search: ["search", "Search"],
  think: ["lightbulb", "Think"],
};

/** An absolute path, also one with a drive letter, or one that goes up. */
const LEAVES_FOLDER = /^[/\\]|^[a-z]:|(^|[/\\])\.\.([/\\]|$)/i;

function Details({ tool }: { tool: ToolItem }): VNode {
  const { path, old, new: replacement, content, command, ...given } = argumentsOf(tool);
  const rest = tool.action ? {} : given;
  const added = replacement ?? content;
  const isInside =
    typeof path === "string" &&
    (tool.action !== undefined || tool.name.endsWith("_file")) &&
    !LEAVES_FOLDER.test(path);
  const others = isInside ? rest : { path, ...rest };
  return (
    <>
      {isInside && (
        <div class="buttons">
          <Chip path={path} />
        </div>
      )}
      {command !== undefined && <pre class="output">$ {asText(command)}</pre>}
      {old !== undefined && (
        <pre class="output removed" aria-label="Replaced text">
          {asText(old)}
        </pre>
      )}
      {added !== undefined && (
        <pre class="output added" aria-label="New text">
          {asText(added)}
        </pre>
      )}
      {asText(others) !== "{}" && <pre class="output">{asText(others)}</pre>}
      {tool.action === "edit" && /^@@ /m.test(tool.output) ? (
        <Patch text={tool.output} />
      ) : tool.status === "running" || command !== undefined ? (
        <CommandOutput text={tool.output} />
      ) : (
        tool.output !== "" && <pre class="output">{tool.output}</pre>
      )}
    </>
  );
}

/** Each run of removed, added or unchanged lines is one block. */
function Patch({ text }: { text: string }): VNode {
  const runs = text.match(/(?:^-.*\n?)+|(?:^\+.*\n?)+|(?:^(?![-+]).*\n?)+/gm)?.filter(Boolean) ?? [];
  return (
    <pre class="output patch" aria-label="Changes">
      {runs.map((run, index) => (
        <span key={index} class={{ "-": "removed", "+": "added" }[run.charAt(0)]}>
          {run}
        </span>
      ))}
    </pre>
  );
}

/** A model can write anything here, JSON or not. */
function argumentsOf({ arguments: text }: ToolItem): Record<string, unknown> {
  try {
    const parsed: unknown = JSON.parse(text || "{}");
    return typeof parsed === "object" && parsed !== null ? { ...parsed } : { arguments: parsed };
  } catch {
    return { arguments: text };
  }
}

function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value, null, 2);
}
