import { readFile } from "node:fs/promises";
import * as z from "zod";
import { decodeText } from "../base/text.ts";
import { type McpServer, mcpServerSchema } from "../protocol/caller.ts";
import { Failure, messageOf } from "../protocol/errors.ts";

const servers = z.record(z.string(), mcpServerSchema);
/** Most agents call the list `mcpServers`, and VS Code calls it `servers`. */
const fileSchema = z.object({ mcpServers: servers.optional(), servers: servers.optional() });

/** The servers in a JSON file, which may have comments and trailing commas. */
export async function readMcpFile(path: string): Promise<Record<string, McpServer>> {
  try {
    const text = decodeText(await readFile(path)) ?? "";
    const { parse } = await import("jsonc-parser");
    const errors: Parameters<typeof parse>[1] = [];
    const json: unknown = parse(text, errors, { allowTrailingComma: true });
    if (errors[0])
      throw new Error(`line ${text.slice(0, errors[0].offset).split("\n").length} is not valid JSON`);
    const parsed = fileSchema.safeParse(json);
    if (!parsed.success) throw new Error(`"${parsed.error.issues[0]?.path.join(".")}" is not as expected`);
    const found = parsed.data.mcpServers ?? parsed.data.servers;
    if (!found) throw new Error('it has no "mcpServers"');
    return found;
  } catch (error) {
    throw new Failure(
      "invalid_argument",
      `The MCP servers in ${path} cannot be read: ${messageOf(error)}.`,
      'Write it as {"mcpServers": {"NAME": {"command": "…", "args": []}}}, or unset FORKPOINT_MCP_CONFIG.',
    );
  }
}
