import { execFileSync } from "node:child_process";
import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderForTest, writeFiles } from "../support/disk.ts";
import { unixTest } from "../support/platform.ts";
import { png } from "../support/png.ts";
import { openEditor } from "./support/editor.ts";

test("the chat takes images and an effort, and shows the context, the cache and a warning", async () => {
  const mcpServers = { docs: { command: "no-such-program" } };
  const { ui, chat, model } = await openEditor({
    settings: { "forkpoint.contextTokens": 100_000, "forkpoint.mcpServers": mcpServers },
  });
  model.script(
    { text: "Two grey squares.", usage: { input: 11_900, cached: 0, output: 100 } },
    { text: "Done.", usage: { input: 75_000, cached: 60_000, output: 10 } },
  );
  await chat.give("paste", png(4, 4, 1));
  await chat.give("drop", png(4, 4, 2));
  await chat.button("Remove Image 2").waitFor();
  await chat.ask("What are these?");
  expect(model.requests[0].raw.match(/data:image\/png/g)).toHaveLength(2);
  expect(await chat.turn("What are these?").innerText()).toMatch(/2 images[^]*"docs" did not start/);
  const gauge = chat.page.getByRole("meter", { name: "Context" });
  expect(await gauge.getAttribute("aria-valuetext")).toBe("Context: 12,000 of 100,000 tokens (12%)");

  await chat.button(/^Pinned to scripted/).click();
  await chat.page.getByRole("menuitem", { name: "Reasoning Effort: default" }).click();
  await ui.pick(/^high/);
  await chat.page.getByText("scripted · high").waitFor();
  await chat.ask("Think harder");
  expect(model.requests[1].body.reasoning_effort).toBe("high");
  expect(await chat.turn("Think harder").locator("footer").innerText()).toContain("60K cached (80%)");
  expect(await gauge.innerText()).toBe("75%");
});

unixTest("the host uses the git that the editor's git.path names", async () => {
  const place = folderForTest();
  const real = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
  writeFiles(place, { git: `#!/bin/sh\n: > "${place}/used"\nexec "${real}" "$@"\n` });
  chmodSync(join(place, "git"), 0o755);
  const { chat, model } = await openEditor({
    settings: { "git.path": [join(place, "missing"), join(place, "git")] },
  });
  model.otherwise("Done.");
  await chat.ask("Hello");
  expect(existsSync(join(place, "used"))).toBe(true);
});
