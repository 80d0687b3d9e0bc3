import * as vscode from "vscode";
import type {
  ClientRequests,
  EditorMessage,
  EditorRequest,
  ModelInfo,
} from "../../server/protocol/caller.ts";
import type { ToolCall } from "../../server/protocol/conversation.ts";

/** From VS Code 1.106 on. */
const { LanguageModelDataPart: DataPart } = vscode as {
  LanguageModelDataPart?: { image(bytes: Uint8Array, type: string): vscode.LanguageModelTextPart };
};

/** The models that other extensions give the editor, such as Copilot's. */
export async function editorModels(): Promise<ModelInfo[]> {
  return (await vscode.lm.selectChatModels()).map((model) => ({
    id: idOf(model),
    name: model.name,
    contextTokens: model.maxInputTokens,
    // The editor gives this, although its published types do not.
    images: DataPart
      ? (model as { capabilities?: { supportsImageToText?: boolean } }).capabilities?.supportsImageToText
      : false,
  }));
}

export async function editorAnswer(
  request: EditorRequest,
  token: vscode.CancellationToken,
  onText: (delta: string) => Promise<unknown>,
): Promise<ClientRequests["editorAnswer"]["result"]> {
  const model = (await vscode.lm.selectChatModels()).find((each) => idOf(each) === request.model);
  if (!model) throw new Error(`The editor has no model ${request.model}. Its extension may need a sign-in.`);

  const tools = request.tools.map(({ parameters, ...tool }) => ({ ...tool, inputSchema: parameters }));
  const justification = "Forkpoint's agent answers your prompts with this model.";
  const response = await model.sendRequest(request.messages.map(toMessage), { tools, justification }, token);

  let text = "";
  const calls: ToolCall[] = [];
  for await (const part of response.stream) {
    if (part instanceof vscode.LanguageModelToolCallPart) {
      calls.push({ id: part.callId, name: part.name, arguments: JSON.stringify(part.input) });
    } else if (part instanceof vscode.LanguageModelTextPart) {
      text += part.value;
      await onText(part.value);
    }
  }
  return { text, calls };
}

/** An id is unique only among its vendor's models. */
function idOf({ vendor, id }: vscode.LanguageModelChat): string {
  return `${vendor}/${id}`;
}

function toMessage(message: EditorMessage): vscode.LanguageModelChatMessage {
  const text = new vscode.LanguageModelTextPart(message.text);
  switch (message.role) {
    case "user":
      return vscode.LanguageModelChatMessage.User([
        ...(message.images ?? []).flatMap(
          ({ type, base64 }) => DataPart?.image(Buffer.from(base64, "base64"), type) ?? [],
        ),
        text,
      ]);
    case "tool":
      return vscode.LanguageModelChatMessage.User([
        new vscode.LanguageModelToolResultPart(message.call, [text]),
      ]);
    case "assistant":
      return vscode.LanguageModelChatMessage.Assistant([
        ...(message.text ? [text] : []),
        ...message.calls.map(
          (call) =>
            new vscode.LanguageModelToolCallPart(call.id, call.name, JSON.parse(call.arguments) as object),
        ),
      ]);
  }
}
