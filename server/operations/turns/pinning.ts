import { createHash } from "node:crypto";
import { type McpTools, readMcpFile } from "../../agent/mcp-servers.ts";
import { fetchOf } from "../../agent/network.ts";
import {
  type CheckedEndpoint,
  checkedEndpoint,
  plainBaseUrl,
  providerOf,
} from "../../agent/providers/endpoint.ts";
import { systemPrompt } from "../../agent/system-prompt.ts";
import { portableTools } from "../../agent/tool-schemas.ts";
import { builtInSchemas } from "../../agent/tools/toolbox.ts";
import { latestOn, timelineOf } from "../../history/lineage.ts";
import type { Thread } from "../../history/thread.ts";
import type { Endpoint, ModelAccess } from "../../protocol/caller.ts";
import type { Configuration, Provider } from "../../protocol/conversation.ts";
import { Failure } from "../../protocol/errors.ts";
import { keysOf } from "../../protocol/keys.ts";
import type { EventRecord } from "../../protocol/records.ts";
import { commandEnvironment } from "../../sandbox/command.ts";
import { readMessages } from "../../turns/messages.ts";
import type { Context } from "../../workspace/context.ts";
import type { Workspace } from "../../workspace/workspace.ts";

export interface ModelChoice {
  configuration: Configuration;
  endpoint: CheckedEndpoint;
  /** What a new configuration has to do without. */
  warnings?: string[];
}

/**
 * The last configuration among these events that a model answered under, and the thread of that answer.
 * One that never got an answer binds nobody, so that a wrong address or model can be corrected.
 */
export async function answeredUnder(
  workspace: Workspace,
  events: readonly EventRecord[],
): Promise<{ configuration: Configuration; thread: string | null } | undefined> {
  const at = events.findLastIndex(({ kind }) => kind === "answer");
  const event = events.findLast(({ kind }, index) => kind === "configuration" && index < at);
  const [message] = await readMessages(workspace, event ? [event] : []);
  if (message?.kind !== "configuration") return undefined;
  return { configuration: message.body, thread: events[at]?.thread ?? null };
}

/** What a thread's next turn runs with, and at which of the caller's endpoints. */
export async function chooseConfiguration(
  context: Context,
  thread: Thread,
  asked: string | undefined,
): Promise<ModelChoice> {
  const { workspace, client } = context;
  const { access } = client;
  const own = await configurationOf(workspace, thread);
  if (own?.thread === thread.id) return pinned(thread, own.configuration, access, asked);

  const inherited = own?.configuration;
  const parents = (await configurationOf(workspace, workspace.history.thread(thread.parent)))?.configuration;
  const named = asked ?? thread.settings.model;
  const instructions = thread.settings.instructions ?? (inherited ?? access).instructions;

  // Going on with a relative's very configuration is what keeps the provider's cache warm.
  const relative = [inherited, parents].find((each) => each && each.model === (named ?? inherited?.model));
  const relativeEndpoint = relative && endpointFor(relative.provider, access.endpoints);
  if (relativeEndpoint && relative.instructions === instructions)
    return { configuration: relative, endpoint: relativeEndpoint };

  const endpoint = relativeEndpoint ?? defaultEndpoint(access, named);
  const model = named ?? (relativeEndpoint ? undefined : endpoint.model) ?? inherited?.model ?? noModel();
  // Listing an MCP server's tools would start it, and nothing may go live on a stub thread.
  const offered = thread.settings.stub
    ? { tools: (inherited ?? parents)?.tools ?? builtInSchemas(), warnings: [] }
    : await allTools(context);
  const { tools, warnings } = portableTools(offered.tools);
  const configuration = {
    provider: providerOf(endpoint, model),
    model,
    instructions,
    system: systemPrompt(instructions),
    tools,
    cacheKey: cacheKeyOf(workspace, thread),
  };
  return { configuration, endpoint, warnings: [...offered.warnings, ...warnings] };
}

/** The caller's endpoint for a model if it brought one, and else its first. */
export function defaultEndpoint(access: ModelAccess, model?: string): CheckedEndpoint {
  const { endpoints } = access;
  const endpoint = endpoints.find((each) => model !== undefined && each.model === model) ?? endpoints[0];
  if (!endpoint) throw noEndpoint(access);
  return checkedEndpoint(endpoint);
}

export function noModel(): never {
  throw new Failure(
    "provider_failed",
    "No model is chosen.",
    "Set FORKPOINT_MODEL or give --model; `forkpoint models` lists them.",
  );
}

function configurationOf(workspace: Workspace, thread: Thread | undefined): ReturnType<typeof answeredUnder> {
  const { history } = workspace;
  if (!thread) return answeredUnder(workspace, []);
  const [configured, answer] = [
    latestOn(history, thread, "configuration"),
    latestOn(history, thread, "answer"),
  ];
  const isAnswered = configured && answer && history.precedes(configured, answer);
  return answeredUnder(workspace, isAnswered ? [configured, answer] : timelineOf(history, thread));
}

async function allTools(context: Context): ReturnType<McpTools["schemas"]> {
  const { tools, warnings } = await (await mcpToolsOf(context)).schemas(context.signal);
  return { tools: [...builtInSchemas(), ...tools], warnings };
}

function pinned(
  thread: Thread,
  configuration: Configuration,
  access: ModelAccess,
  asked: string | undefined,
): ModelChoice {
  const { model, provider } = configuration;
  if (asked !== undefined && asked !== model) {
    throw new Failure(
      "config_pinned",
      `"${thread.name}" is pinned to the model ${model}.`,
      `To go on with another, fork: \`forkpoint fork --model ${asked}\`.`,
    );
  }
  if (access.endpoints.length === 0) throw noEndpoint(access);
  const endpoint = endpointFor(provider, access.endpoints);
  if (endpoint) return { configuration, endpoint };
  const [place, remedy] =
    provider.api === "editor"
      ? ["the editor's own models", "Go on from the editor's chat"]
      : [provider.baseUrl, "Set OPENAI_BASE_URL to it, or set it up in the editor"];
  throw new Failure(
    "config_pinned",
    `"${thread.name}" is pinned to ${place}, which this run did not bring.`,
    `${remedy}. Or fork with \`forkpoint fork\`, and go on with the present endpoint.`,
  );
}

/** The caller's endpoint at a provider's address. A key belongs to an address, whichever API is spoken there. */
function endpointFor(
  { api, stateless, baseUrl }: Provider,
  endpoints: Endpoint[],
): CheckedEndpoint | undefined {
  for (const given of endpoints) {
    if ((given.api === "editor" ? "" : plainBaseUrl(given.baseUrl, api)) === baseUrl)
      return { ...checkedEndpoint({ ...given, api }), stateless };
  }
  return undefined;
}

/** One for a thread and all forks of it. It is a hash, so that the provider learns no id. */
function cacheKeyOf({ history }: Workspace, thread: Thread): string {
  let first = thread;
  for (let at: Thread | undefined = thread; at; at = history.thread(at.parent)) first = at;
  return createHash("sha256").update(first.id).digest("hex").slice(0, 32);
}

function noEndpoint({ fault }: ModelAccess): Failure {
  if (fault) return new Failure("invalid_argument", fault, "Correct it or unset it.");
  return new Failure(
    "provider_failed",
    "No model is set up.",
    "Set OPENAI_BASE_URL, OPENAI_API_KEY and FORKPOINT_MODEL, or set one up from the editor's chat.",
  );
}

/** The tools of the caller's MCP servers, which run in the folder and are no more given the key than a command is. */
export async function mcpToolsOf({ workspace, client: { access } }: Context): Promise<McpTools> {
  const servers = { ...(access.mcpFile && (await readMcpFile(access.mcpFile))), ...access.mcpServers };
  const env = commandEnvironment(access.env, keysOf({ endpoints: access.endpoints })) as Record<
    string,
    string
  >;
  return workspace.mcpServers.toolsOf(servers, { directory: workspace.root, env, fetch: fetchOf(access) });
}
