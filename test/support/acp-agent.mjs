// A scripted ACP agent. Each line of a prompt that starts with a known word is something to do. It answers with the
// prompts that its session holds, and with whatever came along. FORKS is `cursors`, `tip` or `none`.
import { execSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

const { FORKS = "cursors", HOME } = process.env;
// Where Claude Code keeps its sessions, so that a sandbox lets them through when this stands in for it.
const sessions = join(HOME, ".claude", "projects");
const load = (id) => JSON.parse(fs.readFileSync(join(sessions, id), "utf8"));
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const update = (sessionUpdate, fields) =>
  send({ method: "session/update", params: { sessionId: open.id, update: { sessionUpdate, ...fields } } });
const say = (text, kind = "agent_message_chunk") => update(kind, { content: { type: "text", text } });
const never = () => new Promise(() => {});
const answers = new Map();
let open = {};
let stop = () => {};

function save() {
  try {
    fs.mkdirSync(sessions, { recursive: true });
    fs.writeFileSync(join(sessions, open.id), JSON.stringify(open.prompts));
  } catch {
    // A sandbox gives an agent that it does not know nowhere to write.
  }
}

function begin(id, prompts, { cwd, mcpServers }) {
  if (fs.existsSync(join(HOME, "signed-out")))
    throw Object.assign(new Error("Authentication required"), { code: -32000 });
  open = { id, prompts, cwd, mcpServers, model: "small", mode: "ask" };
  update("available_commands_update", {
    availableCommands: [{ name: "review", description: "Review the changes" }],
  });
  return { sessionId: id, configOptions: options() };
}

const options = () =>
  Object.entries({ model: ["small", "large"], mode: ["ask", "plan"] }).map(([id, values]) => ({
    id,
    name: id === "model" ? "Model" : "Mode",
    category: id,
    type: "select",
    currentValue: open[id],
    options: values.map((value) => ({ value, name: value })),
  }));

async function tool(fields, work) {
  const toolCallId = randomUUID();
  update("tool_call", { toolCallId, title: fields.kind, status: "pending", ...fields });
  try {
    const text = String((await work(toolCallId)) ?? "");
    update("tool_call_update", {
      toolCallId,
      status: "completed",
      content: [{ type: "content", content: { type: "text", text } }],
    });
  } catch (error) {
    update("tool_call_update", { toolCallId, status: "failed", rawOutput: error.message });
  }
  // A model takes a while, in which a client captures the step.
  await new Promise((done) => setTimeout(done, 150));
}

async function permission(toolCallId) {
  const choices = ["allow_once", "allow_always", "reject_once"].map((kind) => ({
    kind,
    optionId: kind,
    name: `Its ${kind}`,
  }));
  send({
    id: toolCallId,
    method: "session/request_permission",
    params: { sessionId: open.id, toolCall: { toolCallId }, options: choices },
  });
  const { outcome } = await new Promise((answer) => answers.set(toolCallId, answer));
  if (!outcome.optionId?.startsWith("allow")) throw new Error("It was not allowed.");
  return outcome.optionId;
}

const shell = (command) => execSync(command, { cwd: open.cwd, stdio: "pipe" });

const actions = {
  write(rest) {
    const [name, newText = "new"] = rest.split(" ");
    const path = resolve(open.cwd, name);
    const oldText = fs.existsSync(path) ? fs.readFileSync(path, "utf8") : null;
    return tool({ kind: "edit", content: [{ type: "diff", path, oldText, newText }] }, () =>
      fs.writeFileSync(path, newText),
    );
  },
  read(name) {
    const path = resolve(open.cwd, name);
    return tool({ kind: "read", locations: [{ path }] }, () => fs.readFileSync(path));
  },
  run: (command) => tool({ kind: "execute", rawInput: { command } }, () => shell(command)),
  ask: (command) =>
    tool(
      { kind: "execute", rawInput: { command } },
      async (toolCallId) => `${await permission(toolCallId)} ${String(shell(command))}`,
    ),
  propose(name) {
    const path = resolve(open.cwd, name);
    const content = [{ type: "diff", path, oldText: null, newText: "proposed" }];
    return tool({ kind: "edit", content }, async (toolCallId) => {
      await permission(toolCallId);
      fs.writeFileSync(path, "proposed");
    });
  },
  vague: () => tool({ kind: "edit", title: "Edit" }, () => ""),
  async tools() {
    const [{ command, args, env }] = open.mcpServers;
    const server = spawn(command, args, {
      env: Object.fromEntries(env.map(({ name, value }) => [name, value])),
    });
    server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" })}\n`);
    const { value } = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
    server.stdin.end();
    say(
      `Tools: ${JSON.parse(value)
        .result.tools.map(({ name }) => name)
        .join(" ")}.\n`,
    );
  },
  think: (text) => say(text, "agent_thought_chunk"),
  plan: (content) => update("plan", { entries: [{ content, status: "in_progress", priority: "high" }] }),
  pid: () => say(`Process ${process.pid}.\n`),
  options: () => say(`Using ${open.model} in ${open.mode}.\n`),
  wait() {
    say("Waiting.");
    return new Promise((done) => (stop = done));
  },
  hang: never,
  mute: () => tool({ kind: "execute" }, () => (fs.closeSync(1), never())),
  garbage() {
    process.stdout.write("Segmentation fault\n");
    return never();
  },
  // Only the first time, so that a retry gets further.
  crash() {
    if (fs.existsSync(join(HOME, "crashed"))) return;
    say("Here goes.");
    fs.writeFileSync(join(HOME, "crashed"), "");
    process.stderr.write("out of cheese\n");
    process.exit(3);
  },
};

const methods = {
  initialize: () => ({
    protocolVersion: 1,
    agentCapabilities: {
      loadSession: true,
      promptCapabilities: { image: true },
      sessionCapabilities: { close: {}, ...(FORKS !== "none" && { fork: {} }) },
    },
  }),
  "session/new": (params) => begin(randomUUID(), [], params),
  "session/close": () => ({}),
  "session/cancel": () => stop(),
  "session/load"(params) {
    const opened = begin(params.sessionId, load(params.sessionId), params);
    for (const [at, text] of open.prompts.entries()) {
      if (FORKS === "cursors") update("cursor_update", { cursorId: String(at), capabilities: { fork: {} } });
      say(text, "user_message_chunk");
      say("An old answer.");
    }
    return opened;
  },
  "session/fork"(params) {
    const opened = begin(
      randomUUID(),
      load(params.sessionId).slice(0, Number(params.cursorId ?? Infinity)),
      params,
    );
    save();
    return opened;
  },
  "session/set_config_option"({ configId, value }) {
    open[configId] = value;
    return { configOptions: options() };
  },
  async "session/prompt"({ prompt: [{ text }, ...along] }) {
    if (fs.existsSync(join(HOME, "out-of-credit"))) throw new Error("Out of credit");
    const remembered = open.prompts.map((each) => each.split("\n")[0]).join(" | ");
    open.prompts.push(text);
    save();
    for (const [, word, rest] of text.matchAll(/^(\w+) ?(.*)$/gm)) await actions[word]?.(rest);
    say(`I remember: ${remembered}.`);
    for (const block of along) say(`\n\n${block.text ?? `${block.mimeType} ${block.data}`}`);
    return {
      stopReason: "end_turn",
      usage: { inputTokens: 10, cachedReadTokens: 90, outputTokens: 5, totalTokens: 105 },
    };
  },
};

async function handle({ id, method, params, result }) {
  if (!method) return answers.get(id)(result);
  try {
    const value = await methods[method](params);
    if (id !== undefined) send({ id, result: value });
  } catch (error) {
    send({ id, error: { code: error.code === -32000 ? error.code : -32603, message: error.message } });
  }
}

createInterface(process.stdin).on("line", (line) => void handle(JSON.parse(line)));
// Like some real agents, it does not end when its input does.
setInterval(() => {}, 1000);
