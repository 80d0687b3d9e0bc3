import type { Project } from "../support/project.ts";

/** Seven lines. */
export const verify = (name = "verify") => `export function ${name}(token: string, secret: string) {
  let difference = token.length ^ secret.length;
  for (let index = 0; index < secret.length; index++) {
    difference |= token.charCodeAt(index) ^ secret.charCodeAt(index);
  }
  return difference === 0;
}
`;

/** Three lines. */
export const helper = `export function slug(title: string) {
  return title.toLowerCase().replaceAll(" ", "-");
}
`;

/** Where each note is, by its text. */
export async function placesOf(p: Project, thread?: string) {
  const places = (await p.ok.notes({ thread })).map(({ text, status, path, line, symbol }) => [
    text,
    status === "orphaned" ? status : symbol === null ? path : `${path}:${line} ${symbol}`,
  ]);
  return Object.fromEntries(places);
}
