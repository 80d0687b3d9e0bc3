/** Brings tools into the part of JSON Schema that every provider takes. A server still checks its own arguments. */
import type { ToolSchema } from "../protocol/conversation.ts";
import { isRecord } from "../protocol/json.ts";
import { limits } from "../protocol/limits.ts";

type Schema = Record<string, unknown>;

const COMBINERS = ["anyOf", "oneOf", "allOf"] as const;
const PLAIN_KEYWORDS = new Set(
  "type description title enum default required minimum maximum minLength maxLength pattern minItems maxItems".split(
    " ",
  ),
);
/** References are written out, which could double a schema's size at each level. */
const MAX_REFERENCES = 200;

export function portableTools(all: ToolSchema[]): { tools: ToolSchema[]; warnings: string[] } {
  const tools = all.slice(0, limits.tools).map((tool) => {
    const {
      properties = {},
      required,
      description,
    } = flattened(portable(tool.parameters, { root: tool.parameters, followed: 0 }, []));
    return { ...tool, parameters: { type: "object", description, properties, required } };
  });
  const rest = all.slice(limits.tools);
  const warning = `A model takes at most ${limits.tools} tools, so this thread goes without the last ${rest.length}, from ${rest[0]?.name} on. Remove an MCP server to make room.`;
  return { tools, warnings: rest.length > 0 ? [warning] : [] };
}

function portable(given: unknown, whole: { root: Schema; followed: number }, above: string[]): Schema {
  if (!isRecord(given)) return {};
  if (typeof given.$ref === "string") {
    const { $ref, ...own } = given;
    const target = $ref
      .split("/")
      .slice(1)
      .reduce<unknown>((at, name) => (isRecord(at) ? at[name] : undefined), whole.root);
    const found = $ref.startsWith("#") && isRecord(target) ? target : {};
    const isFollowed = !above.includes($ref) && whole.followed++ < MAX_REFERENCES;
    return portable({ ...(isFollowed ? found : { type: found.type, enum: found.enum }), ...own }, whole, [
      ...above,
      $ref,
    ]);
  }
  const inner = (each: unknown): Schema => portable(each, whole, above);
  const schema = Object.fromEntries(Object.entries(given).filter(([keyword]) => PLAIN_KEYWORDS.has(keyword)));
  if ("const" in given) schema.enum = [given.const];
  const step = given.type === "integer" ? 1 : 0;
  if (typeof given.exclusiveMinimum === "number") schema.minimum = given.exclusiveMinimum + step;
  if (typeof given.exclusiveMaximum === "number") schema.maximum = given.exclusiveMaximum - step;
  if (!Array.isArray(schema.required)) delete schema.required;
  // A map whose keys are free would otherwise read as an object with no fields.
  if (isRecord(given.additionalProperties) && !given.properties)
    schema.description ??= `Any keys, each with ${JSON.stringify(inner(given.additionalProperties))}`;
  if (isRecord(given.properties))
    schema.properties = Object.fromEntries(
      Object.entries(given.properties).map(([name, each]) => [name, inner(each)]),
    );
  if ([given.type].flat().includes("array")) {
    const items = [given.prefixItems ?? [], given.items ?? []].flat().filter(isRecord).map(inner);
    schema.items = items.length > 1 ? { anyOf: items } : (items[0] ?? {});
  }
  for (const combiner of COMBINERS) {
    const parts = given[combiner];
    if (Array.isArray(parts)) schema[combiner === "oneOf" ? "anyOf" : combiner] = parts.map(inner);
  }
  return schema;
}

/** One object with the properties of all its alternatives, which requires only what each of them does. */
function flattened(schema: Schema): Schema {
  const partsOf = (combiner: string): Schema[] => ((schema[combiner] ?? []) as Schema[]).map(flattened);
  const [alternatives, always] = [partsOf("anyOf"), [schema, ...partsOf("allOf")]];
  const requiredBy = ({ required = [] }: Schema): string[] => required as string[];
  const forms = new Map<string, Map<string, unknown>>();
  for (const { properties = {} } of [...always, ...alternatives]) {
    for (const [name, form] of Object.entries(properties as Schema))
      forms.set(name, (forms.get(name) ?? new Map<string, unknown>()).set(JSON.stringify(form), form));
  }
  const required = [...forms.keys()].filter(
    (name) =>
      always.some((part) => requiredBy(part).includes(name)) ||
      (alternatives.length > 0 && alternatives.every((part) => requiredBy(part).includes(name))),
  );
  const properties = Array.from(forms, ([name, each]) => [
    name,
    each.size > 1 ? { anyOf: [...each.values()] } : [...each.values()][0],
  ]);
  return {
    description: schema.description,
    properties: Object.fromEntries(properties),
    required: required.length > 0 ? required : undefined,
  };
}
