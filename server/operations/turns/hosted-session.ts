/** Gives a hosted agent a session that holds a thread's conversation, and nothing else. */

import type * as acp from "@agentclientprotocol/sdk/unstable";
import { AgentProcess } from "../../acp/agent-process.ts";
import { cutByProtocol, cutters } from "../../acp/cut.ts";
import type { IdleAgent } from "../../acp/idle-agents.ts";
import type { SessionPlace } from "../../acp/session.ts";
import { Session } from "../../acp/session.ts";
import type { MemoryPlan } from "../../history/memory.ts";
import { planMemory, turnsToRemember } from "../../history/memory.ts";
import type { AgentSession } from "../../history/sessions.ts";
import type { Thread } from "../../history/thread.ts";
import { messageOf } from "../../protocol/errors.ts";
import type { AgentProgram } from "../../protocol/find-agent.ts";
import { findAgent } from "../../protocol/find-agent.ts";
import { HOSTED_VARIABLE } from "../../protocol/hosted-agents.ts";
import { oneLine } from "../../protocol/phrases.ts";
import type { EventRecord, SessionRecord } from "../../protocol/records.ts";
import type { Enclosed } from "../../sandbox/confinement/confinement.ts";
import { readBodies } from "../../turns/messages.ts";
import type { Context } from "../../workspace/context.ts";
import { agentSearch } from "../../workspace/context.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { briefedNotice, conversationBriefing } from "../agents/briefing.ts";

export interface OpenedSession {
  session: Session;
  /** It has been open since its last turn, so it has that turn's options. */
  wasOpen?: true;
  /** It began empty, so it has the agent's defaults. */
  isNew?: true;
  /** What history is to say of it. */
  record: SessionRecord;
  /** For a session that does not know the conversation: the text for the agent, and why, for the person. */
  briefing?: { text: string; notice: string };
}

const BRIEFING_CHARACTERS = 24_000;

/** The caller's own environment, so that the agent runs under the user's own sign-in. */
export function hostedProgram(context: Context, name: string): AgentProgram {
  const program = findAgent(name, agentSearch(context));
  const { ELECTRON_RUN_AS_NODE: _, ...env } = program.env;
  // A task in the background would wake Claude Code after its turn has ended.
  const defaults = name === "claude" && { CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1" };
  return { ...program, env: { ...defaults, ...env, [HOSTED_VARIABLE]: context.workspace.root } };
}

/** Holds one process of an agent, from its first use until `release`. */
export class SessionOpener {
  readonly #place: SessionPlace;
  #agent: Promise<AgentProcess> | undefined;

  constructor(
    private readonly context: Context,
    private readonly program: AgentProgram,
    private readonly enclosed: Enclosed,
    private readonly use: { mcpServers: acp.McpServer[]; inFolder: boolean },
  ) {
    this.#place = { cwd: enclosed.seenAt, mcpServers: use.mcpServers };
  }

  /** For work outside a turn. */
  static inFolder(context: Context, name: string): SessionOpener {
    const { root } = context.workspace;
    const program = hostedProgram(context, name);
    const enclosed = { directory: root, seenAt: root, env: program.env };
    return new SessionOpener(context, program, enclosed, { mcpServers: [], inFolder: true });
  }

  /** Tries the thread's own session, then a copy that is cut at the right turn, and then a briefing. */
  async open(thread: Thread, events: EventRecord[]): Promise<OpenedSession> {
    const { workspace, signal } = this.context;
    const { name: agent } = this.program;
    const plan = planMemory(workspace.history, thread, events, agent);
    const elsewhere = this.#place.cwd === workspace.root ? undefined : true;
    const opened = (session: Session, more?: Partial<SessionRecord>): OpenedSession => ({
      session,
      record: {
        type: "session",
        thread: thread.id,
        time: Date.now(),
        agent,
        session: session.id,
        elsewhere,
        ...more,
      },
    });
    const open = await this.#takeIdle(plan);
    if (open) return { ...opened(open), wasOpen: true };
    if (plan.type === "new") return { ...opened(await this.create()), isNew: true };

    let reason = plan.type === "brief" ? plan.reason : "its session holds the folder's own paths";
    if (plan.type !== "brief" && !elsewhere) {
      const { id: from, turns: all } = plan.session;
      const cut = { from, turns: plan.type === "cut" ? plan.turns : all.length };
      try {
        // A terminal may hold the thread's own session, and then a copy serves as well.
        const resumed = plan.type === "resume" && (await this.#resume(from).catch(() => undefined));
        return resumed ? opened(resumed) : opened(await this.#cut(plan.session, cut.turns), { cut });
      } catch (error) {
        signal.throwIfAborted();
        reason = `its session could not be ${plan.type === "cut" ? "cut" : "opened"} (${oneLine(messageOf(error), 200)})`;
      }
    }
    const briefedTo = turnsToRemember(workspace.history, events).at(-1);
    const text = await conversationBriefing(workspace, events, BRIEFING_CHARACTERS);
    return {
      ...opened(await this.create(), { briefedTo }),
      isNew: true,
      briefing: { text, notice: briefedNotice(agent, reason) },
    };
  }

  async create(): Promise<Session> {
    return Session.create(await this.#process(), this.#place, this.context.signal);
  }

  /** Makes the copy, for a terminal to open. Gives its id. */
  async copy(source: AgentSession, turns: number): Promise<string> {
    await this.#takeIdle({ type: "new" });
    const copy = await this.#copy(source, turns);
    return typeof copy === "string" ? copy : copy.id;
  }

  /** In the folder, a process whose session is given stays for the next turn. Any other ends. */
  async release(open?: IdleAgent["open"]): Promise<void> {
    const agent = await this.#agent?.catch(() => undefined);
    if (agent?.isAlive && open && this.use.inFolder) this.context.workspace.idleAgents.keep({ agent, open });
    else await (agent ? agent.end() : this.enclosed.release?.());
  }

  /** Takes over the idle process. Returns its session if that is the one to go on with, and else closes it. */
  async #takeIdle(plan: MemoryPlan): Promise<Session | undefined> {
    const idle = this.use.inFolder ? await this.context.workspace.idleAgents.take(this.program) : undefined;
    if (!idle) return undefined;
    this.#agent = Promise.resolve(idle.agent);
    const { session, turn } = idle.open ?? {};
    if (plan.type === "resume" && plan.session.id === session?.id && plan.session.turns.at(-1) === turn)
      return session;
    await session?.close();
    return undefined;
  }

  /** Starts the agent, and again if a failed attempt has ended it. One that cannot start is not tried twice. */
  #process(): Promise<AgentProcess> {
    const start = (): Promise<AgentProcess> =>
      AgentProcess.start(this.program, this.enclosed, this.context.signal);
    return (this.#agent = this.#agent?.then((agent) => (agent.isAlive ? agent : start())) ?? start());
  }

  async #resume(id: string): Promise<Session> {
    return Session.resume(await this.#process(), id, this.#place, this.context.signal);
  }

  async #cut(source: AgentSession, turns: number): Promise<Session> {
    // The agent starts while its session is being cut.
    const [copy] = await Promise.all([this.#copy(source, turns), this.#process()]);
    return typeof copy === "string" ? this.#resume(copy) : copy;
  }

  async #copy(source: AgentSession, turns: number): Promise<Session | string> {
    const { workspace, signal } = this.context;
    const cut = { session: source.id, prompts: await promptsOf(workspace, source), turns };
    const cutter = cutters.get(this.program.name);
    if (cutter) return cutter(this.program, cut, workspace.root, signal);
    return cutByProtocol(await this.#process(), cut, this.#place, signal);
  }
}

async function promptsOf(workspace: Workspace, { turns }: AgentSession): Promise<string[]> {
  const wanted = new Set(turns);
  const prompts = [...workspace.history.events()].filter(
    ({ kind, turn = "" }) => kind === "prompt" && wanted.has(turn),
  );
  return (await readBodies(workspace, prompts, "prompt")).map(({ text }) => text);
}
