/**
 * Adds to and removes from JSON with comments, and leaves every other character where it is, so that the one
 * undoes the other. The parser's own `modify` reformats the lines around a change.
 */
import { createScanner, type Node } from "jsonc-parser";

/** `container` is an object, which takes a `key`, or an array. */
export function withMember(text: string, container: Node, member: { key?: string; value: unknown }): string {
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const close = container.offset + container.length - 1;
  const last = container.children?.at(-1);
  const outer = indentAt(text, container.offset);
  const inside = text.slice(container.offset + 1, close);
  const onOneLine = last !== undefined && !inside.includes("\n");
  const lead = onOneLine ? " " : newline + (last ? indentAt(text, last.offset) : outer + unit);
  const json = JSON.stringify(member.value, null, onOneLine ? undefined : unit).replaceAll("\n", lead);
  const added = lead + (member.key === undefined ? json : `${JSON.stringify(member.key)}: ${json}`);
  // It goes after any comment at the end, which belongs to what is there.
  const at = container.offset + 1 + inside.replace(/[ \t\r\n]+$/, "").length;
  if (!last) return text.slice(0, at) + added + (inside === "" ? newline + outer : "") + text.slice(at);
  const end = last.offset + last.length;
  if (commaAfter(text, end) !== undefined) return `${text.slice(0, at)}${added},${text.slice(at)}`;
  return `${text.slice(0, end)},${text.slice(end, at)}${added}${text.slice(at)}`;
}

/** `member` is a property or an array's item. */
export function withoutMember(text: string, member: Node): string {
  const container = member.parent ?? member;
  const siblings = container.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  const end = member.offset + member.length;
  const before = text.slice(0, member.offset);
  const trimmed = before.replace(/[ \t\r\n]+$/, "");
  // The line break that ends a comment has to stay, unless another follows.
  const gap = trimmed.slice(previous ? previous.offset + previous.length : container.offset);
  const head = /\/\/.*$/.test(gap) && !/^,?[ \t]*\r?\n/.test(text.slice(end)) ? before : trimmed;
  const comma = commaAfter(text, end);
  if (comma !== undefined) return head + text.slice(end, comma) + text.slice(comma + 1);
  const own = previous && commaAfter(text, previous.offset + previous.length);
  if (own !== undefined) return head.slice(0, own) + head.slice(own + 1) + text.slice(end);
  return head + (head.length === container.offset + 1 ? text.slice(end).trimStart() : text.slice(end));
}

function commaAfter(text: string, offset: number): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(offset);
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1))?.[0] ?? "";
}
