import type { GraphPage } from "../../server/protocol/panels/graph.ts";
import { extensionOf } from "../page/bridge.ts";

export const extension = extensionOf<GraphPage>();
