/** What all pages share, starting with their way to the extension. */
import { unwrap } from "../../server/protocol/errors.ts";
import type {
  Answer,
  CommonPage,
  Page,
  RequestName,
  RequestParams,
  ToPage,
} from "../../server/protocol/panels/bridge.ts";
import { report } from "./problems.ts";

declare function acquireVsCodeApi(): {
  postMessage(message: unknown): void;
  getState(): unknown;
  setState(state: unknown): void;
};

export interface Extension<P extends Page> {
  /** Throws a `Failure` when the request fails. */
  ask<Name extends RequestName<P>>(name: Name, params: RequestParams<P, Name>): Promise<Answer<P, Name>>;
  /** For a button: a failure is shown on the page. */
  act<Name extends RequestName<P>>(name: Name, params: RequestParams<P, Name>): void;
  /** Returns a function that stops listening. */
  listen(listener: (update: P["update"]) => void): () => void;
}

const editor = acquireVsCodeApi();
const waiting = new Map<number, (answer: Extract<ToPage<unknown>, { id: number }>) => void>();
const listeners = new Set<(update: never) => void>();
let lastId = 0;

window.addEventListener("message", ({ data, origin }: MessageEvent<ToPage<never>>) => {
  if (origin !== window.origin) return;
  if ("update" in data) return listeners.forEach((listener) => listener(data.update));
  waiting.get(data.id)?.(data);
  waiting.delete(data.id);
});

export function extensionOf<P extends Page>(): Extension<P> {
  const ask: Extension<P>["ask"] = async (name, params) => {
    const id = ++lastId;
    const { result } = await new Promise<Extract<ToPage<unknown>, { id: number }>>((resolve) => {
      waiting.set(id, resolve);
      editor.postMessage({ id, name, params });
    });
    return unwrap(result) as Answer<P, typeof name>;
  };
  return {
    ask,
    act: (name, params) => void ask(name, params).catch(report),
    listen(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

export const common = extensionOf<CommonPage>();

export function runCommand(name: Command["name"], target: Omit<Command, "name"> = {}): void {
  common.act("command", { name, ...target });
}

type Command = RequestParams<CommonPage, "command">;

/** What the editor keeps for this page across a reload of the window. */
export const memory = {
  read: <State>(): Partial<State> => editor.getState() ?? {},
  write: <State>(state: Partial<State>): void => editor.setState({ ...memory.read(), ...state }),
};
