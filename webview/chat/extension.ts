import type { ChatPage } from "../../server/protocol/panels/chat.ts";
import { extensionOf } from "../page/bridge.ts";

export const extension = extensionOf<ChatPage>();
