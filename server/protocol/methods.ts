/** The JSON-RPC method of an operation, a notification or a request to a client. */
export function methodOf(name: string): string {
  return `forkpoint/${name}`;
}

/** Messages about the connection and the host, which are no operations. */
export const hostMethods = {
  /** Takes a `Caller`, and replaces the one given at `initialize`. */
  configure: "forkpoint/host/configure",
  /** Takes a {@link StopRequest}, and answers whether the host is stopping. */
  stop: "forkpoint/host/stop",
  /** The host's last word: a request that has no answer by now did not run. */
  leaving: "forkpoint/host/leaving",
} as const;

export interface StopRequest {
  /** `idle` leaves a host alone while it works. */
  when: "now" | "idle";
}

/** The line of JSON that a host sends on each new connection, before JSON-RPC begins. */
export interface Greeting {
  version: string;
  pid: number;
}

/** The JSON-RPC error of a host that is stopping. The request did not run, so the next host can be asked. */
export const HOST_LEAVING = -32050;

/** What a new host process says to the client that started it. `taken`: the folder has a host already. */
export type Launch = "started" | "taken";
