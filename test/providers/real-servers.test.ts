/** Real servers from conda-forge. Their model is untrained and calls no tool, but their formats, windows and caches are real. */
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished } from "vitest";
import { fromCondaForge } from "../../scripts/conda.ts";
import { freePort } from "../../scripts/free-port.ts";
import { warningsOf } from "../agent/support.ts";
import { folderForTest, writeFiles } from "../support/disk.ts";
import { linuxTest } from "../support/platform.ts";
import { png } from "../support/png.ts";
import { failure, project, succeeding } from "../support/project.ts";
import { tinyModel } from "./tiny-model.ts";

const INSTALLING_MS = 600_000;

async function serve(program: string, args: string[], options, healthUrl: string) {
  const server = spawn(program, args, { ...options, stdio: "ignore" });
  const ended = once(server, "exit");
  onTestFinished(async () => {
    server.kill();
    await ended;
  });
  await expect.poll(async () => (await fetch(healthUrl)).ok).toBe(true);
}

linuxTest(
  "llama.cpp: the window, a fork's cache in each API, an overflow and an image",
  async () => {
    const [cwd, port] = [folderForTest(), await freePort()];
    writeFiles(cwd, { "tiny.gguf": tinyModel() });
    const args = `-m tiny.gguf --host 127.0.0.1 --port ${port} -c 16384 -np 1 -t 1 --offline --chat-template chatml`;
    await serve(
      fromCondaForge("llama-server", "llama.cpp=*=cpu*"),
      args.split(" "),
      { cwd, env: { HOME: cwd } },
      `http://127.0.0.1:${port}/health`,
    );
    const p = await project(
      { "a.png": png() },
      { env: { OPENAI_BASE_URL: `http://127.0.0.1:${port}/v1`, FORKPOINT_MODEL: "tiny.gguf" } },
    );
    expect(await p.ok.checkModel()).toMatchObject({
      contextTokens: 16_384,
      images: false,
      callsTools: false,
    });
    expect((await failure(p.workspace.run({ prompt: "Look", files: ["a.png"] }))).message).toMatch(
      /cannot see images/,
    );

    for (const FORKPOINT_API of ["anthropic", "responses", "chat"]) {
      const client = succeeding(await p.open({ env: { FORKPOINT_API } }));
      await client.newThread();
      const parent = await client.run({ prompt: `Speak ${FORKPOINT_API}` });
      expect(parent.text).toMatch(/^[a-z]$/);
      await client.fork();
      expect((await client.run({ prompt: "Another way" })).usage.cached).toBeGreaterThanOrEqual(
        parent.usage.input,
      );
    }

    // A byte is a token here, so the estimate falls short, and it is the server that says when it is full.
    for (const word of ["first ", "other "]) await p.ok.run({ prompt: word.repeat(1300) });
    const { items } = (await p.ok.conversation()).turns.at(-1);
    expect(items.map(({ kind }) => kind)).toEqual(["summary", "answer"]);
  },
  INSTALLING_MS,
);

linuxTest(
  "Ollama: the window that it loaded, not the model's own, and nothing that it would truncate",
  async () => {
    const [cwd, port] = [folderForTest(), await freePort()];
    const template =
      "{{ if .Tools }}Tools.{{ end }}{{ range .Messages }}{{ .Content }}{{ range .ToolCalls }}{{ .Function.Name }}{{ end }}{{ end }}:";
    writeFiles(cwd, { "tiny.gguf": tinyModel(), Modelfile: `FROM ./tiny.gguf\nTEMPLATE "${template}"\n` });
    const ollama = fromCondaForge("ollama", "ollama=*=cpu*");
    const options = {
      cwd,
      env: {
        HOME: cwd,
        OLLAMA_HOST: `127.0.0.1:${port}`,
        OLLAMA_NO_CLOUD: "1",
        OLLAMA_CONTEXT_LENGTH: "4096",
      },
    };
    await serve(ollama, ["serve"], options, `http://127.0.0.1:${port}/api/version`);
    execFileSync(ollama, ["create", "tiny"], { ...options, stdio: "ignore" });
    const env = {
      OPENAI_BASE_URL: `http://127.0.0.1:${port}/v1`,
      FORKPOINT_MODEL: "tiny",
      FORKPOINT_EFFORT: "high",
    };
    const p = await project({ "a.png": png() }, { env });
    expect((await failure(p.workspace.run({ prompt: "Look", files: ["a.png"] }))).message).toMatch(
      /cannot see images/,
    );
    expect((await p.ok.run({ prompt: "Speak" })).text).toMatch(/^[a-z]$/);
    expect(await warningsOf(p)).toEqual([
      expect.stringMatching(/only 4,096.*OLLAMA_CONTEXT_LENGTH/),
      expect.stringMatching(/effort "high"/),
    ]);
    expect(await p.ok.checkModel()).toMatchObject({ contextTokens: 4096 });
    await p.ok.fork();
    expect((await p.ok.run({ prompt: "Another way" })).status).toBe("completed");
    expect((await failure(p.workspace.run({ prompt: "long ".repeat(4000) }))).message).toMatch(
      /its start would be dropped/,
    );
  },
  INSTALLING_MS,
);
