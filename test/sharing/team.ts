import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { folderForTest } from "../support/disk.ts";
import { call } from "../support/model.ts";
import { withModel } from "../support/model-project.ts";

export const cart = `export function total(items) {
  return items.reduce((sum, item) => sum + item.price, 0);
}

export function label(item) {
  return item.name;
}
`;

export const discount = `
export function applyLoyaltyDiscount(amount, years) {
  const rate = Math.min(years * 0.01, 0.15);
  return Math.round(amount * (1 - rate));
}
`;

export type Member = Awaited<ReturnType<Awaited<ReturnType<typeof team>>["member"]>>;

/** A bare remote, and people who each have a clone, a store home and an agent of their own. */
export async function team(files: Record<string, string> = { "cart.js": cart }) {
  const remote = join(folderForTest(), "remote.git");
  execFileSync("git", ["init", "--bare", "-b", "main", remote], { stdio: "pipe" });
  const server = (args: string[], input?: string | Buffer) =>
    execFileSync(
      "git",
      ["-C", remote, "-c", "user.name=Server", "-c", "user.email=server@example.invalid", ...args],
      { encoding: "utf8", stdio: "pipe", input },
    ).trim();
  let isEmpty = true;

  async function member(name: string) {
    const p = await withModel({}, { env: { GIT_AUTHOR_NAME: name } });
    p.git("clone", remote, ".");
    p.git("config", "user.name", name);
    const commit = (message = "Work") => {
      p.git("add", "--all");
      p.git("commit", "-m", message);
      return p.git("rev-parse", "HEAD").trim();
    };
    if (isEmpty) {
      p.git("checkout", "-B", "main");
      p.write(files);
      commit("First");
      p.git("push", "-u", "origin", "main");
      isEmpty = false;
    }
    return {
      ...p,
      commit,
      /** A turn that writes these files. */
      async turn(prompt: string, written: Record<string, string>, on = p.ok) {
        const paths = Object.keys(written);
        p.model.script(
          { calls: paths.map((path) => call("read_file", { path })) },
          { calls: paths.map((path) => call("write_file", { path, content: written[path] })) },
          "Done.",
        );
        return on.run({ prompt });
      },
      /** The prompt, the committer or the kind of capture that `why` gives for the line with this text. */
      async who(text: string, path = "cart.js") {
        const line =
          p
            .read(path)
            .split("\n")
            .findIndex((each) => each.includes(text)) + 1;
        const { written, commit } = await p.ok.why({ path, line });
        return commit ? `commit by ${commit.author}` : (written?.prompt ?? written?.capture.kind);
      },
      noteTexts: async () => (await p.ok.notes()).map(({ text }) => text),
    };
  }

  return {
    remote,
    server,
    member,
    refs: () => server(["for-each-ref", "--format=%(refname)", "refs/forkpoint"]).split("\n").filter(Boolean),
    /** As a forge does it: one new commit on main, by somebody else, that keeps no id. */
    squash: (branch: string) => {
      const tree = server(["merge-tree", "--write-tree", "main", branch]);
      const commit = server(["commit-tree", tree, "-p", "main", "-m", "Squashed"]);
      server(["update-ref", "refs/heads/main", commit]);
      return commit;
    },
  };
}
