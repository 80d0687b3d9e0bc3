import { expect, test } from "vitest";
import { gate } from "../support/gate.ts";
import { captureOnce, openEditor } from "./support/editor.ts";

test("what a host had streamed before it was killed stays in the chat", async () => {
  const { ui, chat, folder, model } = await openEditor({ prepare: captureOnce });
  model.script({ text: "Half an answer", hold: new Promise(() => {}) });
  await chat.send("Explain");
  await chat.page.getByText("Half an answer").waitFor();
  process.kill((await folder.ok.status()).host.pid, "SIGKILL");
  await ui.toast("stopped, and was started again").waitFor();
  await chat.finished("Explain");
  expect(await chat.turn("Explain").innerText()).toContain("Half an answer");
});

test("a reloaded window shows its threads and its chat, and hears how the ways ended", async () => {
  const { ui, chat, folder, model } = await openEditor({
    async prepare(folder, model) {
      model.script("Hello.");
      await folder.ok.run({ prompt: "Greet" });
    },
  });
  const thinking = gate();
  model.otherwise({ text: "Done.", hold: thinking.opened });
  const tried = folder.ok.tryWays({ prompts: ["One way", "Another way"] });
  await ui.row("2 ways").waitFor();
  await ui.reload();
  await ui.row("2 ways").waitFor();
  await chat.finished("Greet");
  thinking.open();
  await tried;
  await expect.poll(() => ui.toast("2 ways tried").count()).toBe(1);
});
