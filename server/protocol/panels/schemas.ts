// The extension loads this with its first page, since making the schemas would be a third of its activation.
import { chatRequests } from "./chat.ts";
import { compareRequests } from "./compare.ts";
import { graphRequests } from "./graph.ts";

export { envelopeSchema, parseRequest } from "./bridge.ts";
export { compareSubjectSchema } from "./compare.ts";
export { graphSubjectSchema } from "./graph.ts";

export const requestsOf = { chat: chatRequests, compare: compareRequests, graph: graphRequests };
