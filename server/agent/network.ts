import type { ModelAccess } from "../protocol/caller.ts";
import type { Proxies } from "./proxy.ts";

/** How one caller's requests leave the machine. */
export type Fetch = (url: string | URL | Request, init?: RequestInit) => Promise<Response>;

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** Goes through the caller's proxy, if it has one. This machine's own servers are always reached directly. */
export function fetchOf({ env, proxy }: Pick<ModelAccess, "env" | "proxy">): Fetch {
  const variable = (name: string): string => (env[name.toLowerCase()] || env[name] || "").trim();
  const proxies: Proxies = {
    httpProxy: proxy || variable("HTTP_PROXY"),
    httpsProxy: proxy || variable("HTTPS_PROXY"),
    noProxy: variable("NO_PROXY"),
  };
  if (!proxies.httpProxy && !proxies.httpsProxy) return fetch;
  return async (url, init) => {
    const address = new URL(url instanceof Request ? url.url : url);
    if (LOOPBACK.test(address.hostname)) return fetch(url, init);
    const { fetchThrough } = await import("./proxy.ts");
    return fetchThrough(proxies, address, init);
  };
}
