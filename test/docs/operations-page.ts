import * as z from "zod";
import { grammarOf } from "../../server/cli/grammar.ts";
import type { Operation } from "../../server/protocol/operation.ts";
import { features } from "../../server/protocol/table.ts";

const introduction = `# Operations

Each operation is a method of the library, the JSON-RPC request \`forkpoint/NAME\` and, where a command is shown, a verb.
[CLI and library](cli-and-library.md) explains results and errors. The types of the answers are in
[\`server/protocol/operations/\`](../server/protocol/operations). A parameter with \`?\` is optional.

This page is made from the table of operations; [Contributing](contributing.md#adding-an-operation) says how.`;

/** The text of `docs/operations.md`. */
export function operationsPage() {
  const sections = Object.entries(features).flatMap(([feature, rows]) => [
    `## ${feature}`,
    ...Object.entries<Operation>(rows).flatMap(([name, row]) => entry(name, row)),
  ]);
  return `${[introduction, ...sections].join("\n\n")}\n`;
}

function entry(name: string, row: Operation) {
  const { properties = {}, required = [] } = z.toJSONSchema(row.params, { io: "input" });
  const parameters = Object.entries(properties).map(([key, schema]) =>
    parameter(required.includes(key) ? key : `${key}?`, schema),
  );
  return [
    `### ${name}`,
    row.mcp ? `${row.summary} Also an MCP tool.` : row.summary,
    row.cli ? `    ${commandLine(row)}` : "",
    parameters.join("\n"),
  ].filter(Boolean);
}

function commandLine(row) {
  const grammar = grammarOf(row, row.cli);
  const optional = (text: string, needed: boolean) => (needed ? text : `[${text}]`);
  return [
    `forkpoint ${row.cli.verb}`,
    ...grammar.arguments.map((each) =>
      optional(each.name().toUpperCase() + (each.variadic ? "…" : ""), each.required),
    ),
    ...grammar.options.map((each) =>
      optional(
        each.flags.replace(/<(.*)>/, (_, value) => each.argChoices?.join("|") ?? value.toUpperCase()),
        each.mandatory,
      ),
    ),
  ].join(" ");
}

function parameter(name: string, schema) {
  const fallback = "default" in schema ? `, by default \`${JSON.stringify(schema.default)}\`` : "";
  return `- \`${name}\` (${typeOf(schema)}${fallback})${schema.description ? `: ${schema.description}` : ""}`;
}

function typeOf(schema) {
  if (schema.enum) return schema.enum.map((choice) => `\`${choice}\``).join(" or ");
  if (schema.type === "array") return `list of ${typeOf(schema.items)}`;
  if (schema.properties) return `\`{${Object.keys(schema.properties).join(", ")}}\``;
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" or ");
  return schema.type;
}
