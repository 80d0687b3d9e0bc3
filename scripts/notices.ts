import { readdir, readFile } from "node:fs/promises";
import { join, resolve, sep } from "node:path";
import { projectRoot } from "./bundle.ts";

/** The licences of the packages that the given files come from. */
export async function thirdPartyNotices(sources: string[]): Promise<string> {
  const packages = new Set(
    sources.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path.replaceAll(sep, "/"))?.[0] ?? []),
  );
  const notices = await Promise.all([...packages].map((path) => noticeOf(resolve(projectRoot, path))));
  return ["Forkpoint bundles the following packages.", ...new Set(notices.sort())].join(
    `\n\n${"-".repeat(80)}\n\n`,
  );
}

async function noticeOf(directory: string): Promise<string> {
  const read = (file: string): Promise<string> => readFile(join(directory, file), "utf8");
  const { name, version, license } = JSON.parse(await read("package.json")) as Record<string, string>;
  const files = (await readdir(directory)).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file));
  if (!license && files.length === 0) throw new Error(`${name} states no licence, so it cannot be bundled.`);
  const texts = await Promise.all(files.map(read));
  return [`${name} ${version} (${license ?? "see below"})`, ...texts.map((text) => text.trim())].join("\n\n");
}
