import * as vscode from "vscode";
import { toResult } from "../../server/protocol/errors.ts";
import type { Graph } from "../../server/protocol/operations/captures.ts";
import type { GraphPage, GraphState } from "../../server/protocol/panels/graph.ts";
import type { CaptureInfo } from "../../server/protocol/views.ts";
import { type Invocation, registerCommands } from "../commands/register.ts";
import type { Folder } from "../folders/folder.ts";
import type { Services } from "../services.ts";
import {
  Bridge,
  commonHandlers,
  type Handlers,
  keepFresh,
  nextStepTitles,
  openTab,
  required,
  tabIcon,
} from "./bridge.ts";
import { pickFile } from "./find-files.ts";

const VIEW_TYPE = "forkpoint.graph";

/** The thread graph, in one tab for each root. */
export function registerGraph(services: Services): vscode.Disposable[] {
  const tabs = new Map<string, GraphTab>();
  const adopt = (panel: vscode.WebviewPanel, folder: string): GraphTab => {
    panel.iconPath = tabIcon(services);
    const tab = new GraphTab(services, panel, folder);
    tabs.set(folder, tab);
    panel.onDidDispose(() => tabs.delete(folder));
    return tab;
  };
  const showGraph = ({ folder, thread, capture }: Invocation): void => {
    const title = services.folders.all.length > 1 ? `Thread Graph: ${folder.name}` : "Thread Graph";
    const tab = tabs.get(folder.id) ?? adopt(openTab(VIEW_TYPE, title), folder.id);
    tab.reveal(capture ?? folder.thread(thread)?.tip ?? undefined);
  };
  return [
    ...registerCommands(services, { showGraph }),
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      async deserializeWebviewPanel(panel, state) {
        const { graphSubjectSchema } = await import("../../server/protocol/panels/schemas.ts");
        const { data: subject } = graphSubjectSchema.safeParse(state);
        if (subject && !tabs.has(subject.folder)) adopt(panel, subject.folder);
        else panel.dispose();
      },
    }),
  ];
}

const nothing: Graph = { captures: [], threads: [], position: null };

class GraphTab {
  readonly #bridge: Bridge<GraphPage>;
  readonly #refresh: () => void;
  /** The captures that the page has. Undefined until it has loaded. */
  #sent: CaptureInfo[] | undefined;
  #path: string | undefined;
  #toReveal: string | undefined;

  constructor(
    private readonly services: Services,
    private readonly panel: vscode.WebviewPanel,
    private readonly folderId: string,
  ) {
    this.#refresh = keepFresh(services, panel, folderId, () => this.#read());
    this.#bridge = new Bridge(services, panel.webview, {
      name: "graph",
      handlers: this.#handlers(),
    });
    panel.onDidDispose(() => this.#bridge.dispose());
  }

  reveal(capture: string | undefined): void {
    this.#toReveal = capture;
    this.panel.reveal();
    if (capture !== undefined) this.#filterByFile(undefined);
  }

  get #folder(): Folder | undefined {
    return this.services.folders.get(this.folderId);
  }

  #handlers(): Handlers<GraphPage> {
    return {
      ...commonHandlers(this.services, () => this.#folder),
      ready: () => {
        this.#sent = [];
        this.#refresh();
      },
      show: ({ capture }) => required(this.#folder).call("show", { target: capture }),
      diff: async (params) => (await required(this.#folder).call("diff", params)).files,
      compare: async ({ threads }) =>
        vscode.commands.executeCommand("forkpoint.openCompare", { folder: this.folderId, threads }),
      pickFile: async () =>
        this.#filterByFile((await pickFile(required(this.#folder), "Filter by File")) ?? this.#path),
      filterByFile: ({ path }) => this.#filterByFile(path),
    };
  }

  #filterByFile(path: string | undefined): void {
    this.#path = path;
    this.#refresh();
  }

  async #read(): Promise<void> {
    if (!this.#sent) return;
    const folder = this.#folder;
    const result = await toResult(() => this.#fetch(required(folder)));
    const { captures, ...rest } = result.ok ? result.value : { ...nothing, problem: result.error };
    // A path that the host refuses must not keep the graph away for good.
    if (!result.ok) this.#path = undefined;
    const { length } = this.#sent;
    const known = captures[length - 1]?.id === this.#sent.at(-1)?.id ? length : 0;
    this.#sent = captures;
    const state: GraphState = {
      subject: { folder: this.folderId },
      loading: folder?.loading ?? false,
      problem: folder?.problem,
      ...rest,
      captures: captures.slice(known),
      nextSteps: nextStepTitles(),
    };
    this.#bridge.update({ type: "state", state, known });
    if (this.#toReveal !== undefined) this.#bridge.update({ type: "reveal", capture: this.#toReveal });
    this.#toReveal = undefined;
  }

  async #fetch(folder: Folder): Promise<Graph & Pick<GraphState, "file">> {
    // A call would make the store, and looking writes nothing.
    if (!folder.status) return nothing;
    const path = this.#path;
    const graph = await folder.call("graph", {});
    if (path === undefined) return graph;
    const { changes } = await folder.call("fileHistory", { path });
    return { ...graph, file: { path, captures: changes.map(({ capture }) => capture.id) } };
  }
}
