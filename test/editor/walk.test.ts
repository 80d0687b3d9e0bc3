import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { threadTitle } from "../../server/protocol/phrases.ts";
import { noise } from "../support/disk.ts";
import { write } from "../support/model.ts";
import { captureOnce, openEditor } from "./support/editor.ts";

const STEPS = Number(process.env.WALK_STEPS ?? 18);
const SEED = process.env.WALK_SEED ?? "walk";

test("on a random walk no work leaves the lists, away and back is the same place, and tree, chat and status bar agree", {
  timeout: 20_000 * STEPS,
}, async () => {
  const { ui, chat, folder, model } = await openEditor({ prepare: captureOnce });
  let [serial, draws] = [0, 0];
  const pick = <Item>(items: Item[]) => items[noise(`${SEED} ${draws++}`, 1)[0] % items.length];
  model.otherwise(({ messages }) =>
    messages.at(-1)?.role === "user" ? write(`agent-${++serial}.txt`, "text") : "Done.",
  );
  const place = async () => ({
    thread: (await folder.ok.status()).threadId,
    files: readdirSync(folder.root).sort(),
    prompts: (await folder.ok.conversation()).turns.map(({ prompt }) => prompt),
  });
  const lastOperation = async () =>
    JSON.stringify([await folder.ok.operationLog({ limit: 1 }), (await folder.ok.status()).capture]);
  /** Does something, and waits until it has had its effect and no turn runs. */
  async function settle(act: () => Promise<unknown>) {
    const before = await lastOperation();
    await act();
    await expect.poll(lastOperation).not.toBe(before);
    await expect.poll(async () => (await folder.ok.status()).running).toEqual([]);
    await agree();
  }
  async function agree() {
    await expect
      .poll(async () => {
        const title = threadTitle((await folder.ok.threads({ all: true })).find(({ current }) => current));
        const marked = ui
          .pane("Threads")
          .locator(".monaco-list-row", { hasText: /current|visiting/ })
          .locator(".label-name");
        const shown = [
          await ui.statusText(),
          await chat.page.locator("header h1 .clipped").innerText(),
          ...(await marked.allInnerTexts()),
        ];
        const turns = await chat.page.getByRole("article").count();
        return shown.length === 3 &&
          shown.every((each) => each === title) &&
          turns === (await place()).prompts.length
          ? "agree"
          : [title, shown, turns];
      })
      .toBe("agree");
  }
  const onTurn = (button: string) => async () => {
    const turns = await chat.page.getByRole("article").all();
    if (turns.length > 0)
      await settle(() => pick(turns).getByRole("button", { name: button, exact: true }).click());
  };
  const goTo = (id: string) =>
    settle(async () => {
      await ui.statusBar().click();
      const { name } = (await folder.ok.threads({ all: true })).find((thread) => thread.id === id);
      await ui.type(name, "Go To");
      await ui.pick(new RegExp(`${name}(?!\\d)`));
    });
  const send = () =>
    settle(async () => {
      const prompt = `Task ${++serial}`;
      await chat.send(prompt);
      await chat.finished(prompt);
    });
  const byHand: string[] = [];
  const actions = {
    send,
    sendMore: send,
    rewind: onTurn("Rewind"),
    fork: onTurn("Fork from Here"),
    async regenerate() {
      const requests = model.requests.length;
      await onTurn("Regenerate")();
      if ((await place()).prompts.length > 0 || model.requests.length > requests)
        await expect.poll(() => model.requests.length).toBe(requests + 2);
    },
    async editByHand() {
      byHand.push(`hand-${++serial}.txt`);
      folder.write(byHand.at(-1), "mine");
      await settle(() => ui.clickAction(ui.pane("Threads").locator(".pane-header"), "Capture Now"));
    },
    async arrowsThereAndBack() {
      const [here, arrows] = [
        await place(),
        chat.page
          .getByRole("article")
          .filter({ has: chat.page.locator('[aria-label="Previous Version"]:enabled') }),
      ];
      if ((await arrows.count()) === 0) return;
      const turn = chat.page.getByRole("article", {
        name: await arrows.first().getAttribute("aria-label"),
        exact: true,
      });
      for (const name of ["Previous Version", "Next Version"])
        await settle(() => turn.getByRole("button", { name }).click());
      expect(await place()).toEqual(here);
    },
    async awayAndBack() {
      const [here, listed] = [await place(), await folder.ok.threads()];
      const other = pick(listed.filter(({ current }) => !current));
      if (!other) return;
      await goTo(other.id);
      if ((await folder.ok.threads()).some(({ id }) => id === here.thread)) await goTo(here.thread);
      else await settle(() => ui.command("Forkpoint: Undo"));
      expect(await place()).toEqual(here);
    },
  };

  await send();
  for (let step = 0; step < STEPS; step++) {
    await actions[pick(Object.keys(actions))]();
    await expect.poll(async () => (await folder.ok.status()).running).toEqual([]);
    await agree();
    const listed = await folder.ok.threads();
    for (const path of byHand) {
      const holders = await Promise.all(
        listed.map(({ id }) => folder.captured(id, path).catch(() => undefined)),
      );
      expect(holders, path).toContain("mine");
    }
  }
});
