/** Paths as a person in a subfolder means them. Programs, which pass `-C` or `--json`, give them from the workspace's top. */
import { existsSync, realpathSync } from "node:fs";
import { join, posix } from "node:path";
import { pathInside } from "../protocol/containment.ts";
import { plain } from "./print/style.ts";

const FROM_HERE = /^\.\.?([\\/]|$)/;

export function withPathsFromHere(params: Record<string, unknown>, root: string): Record<string, unknown> {
  const here =
    existsSync(".") && existsSync(root)
      ? pathInside(realpathSync.native(root), realpathSync.native("."))
      : undefined;
  if (!here) return params;
  const resolve = (path: unknown): unknown => {
    if (typeof path !== "string") return path;
    if (FROM_HERE.test(path))
      return posix.join(here, process.platform === "win32" ? path.replaceAll("\\", "/") : path);
    if (!posix.isAbsolute(path) && existsSync(join(root, here, path)))
      process.stderr.write(
        plain(
          `note: ${path} is taken from the top of the workspace. For the one in ${here}, write ./${path}.\n`,
        ),
      );
    return path;
  };
  const given = ["path", "paths", "files"].filter((name) => name in params);
  return {
    ...params,
    ...Object.fromEntries(
      given.map((name) => [
        name,
        Array.isArray(params[name]) ? params[name].map(resolve) : resolve(params[name]),
      ]),
    ),
  };
}
