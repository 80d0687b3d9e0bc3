import { expect } from "vitest";
import { type Project, runCli } from "../support/project.ts";

/** Events in each agent's own format, with the fields that its documentation names. */
export const formats = {
  claude: snakeCase("prompt_id"),
  codex: snakeCase("turn_id"),
  gemini: ({ cwd, conversation }) => {
    const common = { session_id: conversation, cwd, timestamp: new Date().toISOString() };
    return {
      prompt: (prompt) => ({ ...common, hook_event_name: "BeforeAgent", prompt }),
      tool: (path) => ({
        ...common,
        hook_event_name: "AfterTool",
        tool_name: "write_file",
        tool_input: { file_path: path, content: "private" },
        tool_response: { llmContent: "private" },
      }),
      end: (answer) => [{ ...common, hook_event_name: "AfterAgent", prompt: "", prompt_response: answer }],
    };
  },
  copilot: ({ cwd, conversation, transcript }) => {
    const common = { sessionId: conversation, cwd, timestamp: Date.now() };
    return {
      prompt: (prompt) => ({ ...common, prompt }),
      tool: (path) => ({
        ...common,
        toolName: "create",
        toolArgs: JSON.stringify({ path, file_text: "private" }),
        toolResult: { resultType: "success", textResultForLlm: "private" },
      }),
      end: (content) => [
        {
          ...common,
          stopReason: "end_turn",
          transcriptPath: transcript([{ type: "assistant.message", data: { content, toolRequests: [] } }]),
        },
      ],
    };
  },
  cursor: ({ cwd, conversation, turn }) => {
    const common = { conversation_id: conversation, generation_id: turn, workspace_roots: [cwd] };
    return {
      prompt: (prompt) => ({ ...common, hook_event_name: "beforeSubmitPrompt", prompt }),
      tool: (path) => ({
        ...common,
        hook_event_name: "postToolUse",
        tool_name: "Write",
        tool_use_id: path,
        tool_input: { file_path: path },
        tool_output: '"private"',
      }),
      end: (text) => [
        { ...common, hook_event_name: "afterAgentResponse", text },
        { ...common, hook_event_name: "stop", status: "completed" },
      ],
    };
  },
};

function snakeCase(turnKey: string) {
  return ({ cwd, conversation, turn }) => {
    const common = { session_id: conversation, [turnKey]: turn, cwd, model: "their-model" };
    return {
      prompt: (prompt) => ({ ...common, hook_event_name: "UserPromptSubmit", prompt }),
      tool: (path) => ({
        ...common,
        hook_event_name: "PostToolUse",
        tool_name: "Write",
        tool_use_id: path,
        tool_input: { file_path: path, content: "private" },
        tool_response: { content: "private" },
      }),
      end: (answer) => [{ ...common, hook_event_name: "Stop", last_assistant_message: answer }],
    };
  };
}

/** Runs the real hook from outside the folder, and gives what it printed. */
export async function hook(p: Project, agent: string, event: object | string) {
  const input = typeof event === "string" ? event : JSON.stringify(event);
  const { code, stdout, stderr } = await runCli(["hook", agent], { cwd: p.base, env: p.env, input });
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  return stdout === "" ? undefined : JSON.parse(stdout);
}

/** Plays one conversation of an agent. Each event is delivered once under each of `names`. */
export function playing(
  p: Project,
  agent: keyof typeof formats,
  conversation = "one",
  names: string[] = [agent],
) {
  let turns = 0;
  const transcript = (entries: object[]) => {
    p.write({ "../transcript.jsonl": entries.map((entry) => `${JSON.stringify(entry)}\n`).join("") });
    return p.path("../transcript.jsonl");
  };
  const events = () =>
    formats[agent]({ cwd: p.root, conversation, turn: `${conversation}-${turns}`, transcript });
  const send = async (event: object) =>
    (await Promise.all(names.map((name) => hook(p, name, event)))).find(Boolean);
  const player = {
    events,
    transcript,
    prompt(text: string) {
      turns++;
      return send(events().prompt(text));
    },
    write(path: string, content: string) {
      p.write({ [path]: content });
      return send(events().tool(path));
    },
    async end(answer = "Done.") {
      for (const event of events().end(answer)) await send(event);
      return (await p.ok.status()).capture;
    },
    /** A whole turn. Gives its capture. */
    async turn(prompt: string, files: Record<string, string>) {
      await player.prompt(prompt);
      p.write(files);
      return player.end(`Answer to ${prompt}`);
    },
  };
  return player;
}

/** A thread's events after the one that it began from, each as its kind and its author. */
export async function story(p: Project, thread?: string) {
  const events = await p.ok.timeline({ thread });
  return events.slice(1).map(({ kind, author }) => `${kind}: ${author.name ?? author.type}`);
}
