import type { ClientRequestName, ClientRequests } from "../protocol/connection.ts";

/** A program's answers to what the host may ask of it. */
export type Responders = {
  [Name in ClientRequestName]?: (
    params: ClientRequests[Name]["params"],
    signal: AbortSignal,
  ) => ClientRequests[Name]["result"] | Promise<ClientRequests[Name]["result"]>;
};
