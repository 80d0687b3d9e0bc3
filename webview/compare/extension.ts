import type { ComparePage } from "../../server/protocol/panels/compare.ts";
import { extensionOf } from "../page/bridge.ts";

export const extension = extensionOf<ComparePage>();
