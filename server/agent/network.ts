import type { ModelAccess } from "../protocol/caller.ts";
import type { Route } from "./proxy.ts";

/** How one caller's requests leave the machine. */
export type Fetch = (url: string | URL | Request, init?: RequestInit) => Promise<Response>;

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;
const UNKNOWN_ISSUER = /^(UNABLE_TO_(GET_ISSUER_CERT|VERIFY_LEAF)|SELF_SIGNED_CERT|DEPTH_ZERO_SELF_SIGNED)/;

/** The origins whose certificates Node's own roots do not vouch for. Reading the system's can take a second. */
const needSystemRoots = new Set<string>();

/** Goes through the caller's proxy, if it has one. This machine's own servers are always reached directly. */
export function fetchOf({ env, proxy }: Pick<ModelAccess, "env" | "proxy">): Fetch {
  const variable = (name: string): string => (env[name.toLowerCase()] || env[name] || "").trim();
  const send = async (address: URL, init?: RequestInit): Promise<Response> => {
    const proxyOf = (name: string): string =>
      LOOPBACK.test(address.hostname) ? "" : proxy || variable(name);
    const route: Route = {
      httpProxy: proxyOf("HTTP_PROXY"),
      httpsProxy: proxyOf("HTTPS_PROXY"),
      noProxy: variable("NO_PROXY"),
      rootFiles: needSystemRoots.has(address.origin)
        ? [variable("NODE_EXTRA_CA_CERTS"), variable("SSL_CERT_FILE")]
        : undefined,
    };
    if (!route.httpProxy && !route.httpsProxy && !route.rootFiles) return fetch(address, init);
    return (await import("./proxy.ts")).fetchThrough(route, address, init);
  };
  return (url, init) => {
    const address = new URL(url instanceof Request ? url.url : url);
    return send(address, init).catch((error: unknown) => {
      const code = error instanceof Error ? (error.cause as { code?: unknown } | undefined)?.code : undefined;
      if (!UNKNOWN_ISSUER.test(String(code))) throw error;
      needSystemRoots.add(address.origin);
      return send(address, init);
    });
  };
}
