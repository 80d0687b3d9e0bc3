import { expect, test } from "vitest";
import { openEditor } from "./support/editor.ts";

test("the editor lists the MCP server, starts it and finds its tools", async () => {
  // The editor's own agent control would replace the command center, a moment after the window has loaded.
  const settings = { "chat.disableAIFeatures": false, "chat.agentsControl.enabled": "hidden" };
  const { ui } = await openEditor({ settings });
  await ui.command("MCP: List Servers");
  await ui.pick("Forkpoint");
  await ui.pick("Start Server");
  const output = ui.page.locator(".part.panel");
  await output.getByRole("combobox").selectOption("MCP: Forkpoint");
  await expect.poll(() => output.innerText()).toMatch(/Discovered\s\d+\stools/);
});
