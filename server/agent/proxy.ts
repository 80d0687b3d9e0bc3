// A bundle of its own, loaded only by those who have a proxy or root certificates of their own. Node's `fetch` takes neither.
import { existsSync, readFileSync } from "node:fs";
import tls from "node:tls";
import { EnvHttpProxyAgent, fetch, type RequestInit as ProxiedInit } from "undici";

/** Each is empty when unset, so that the host's own environment never fills in for it. */
export interface Route {
  httpProxy: string;
  httpsProxy: string;
  noProxy: string;
  /** If set, the system's root certificates are trusted, and those in these files. */
  rootFiles: string[] | undefined;
}

/** Where Linux keeps them. Node reads the stores of all systems from version 22.15 on. */
const SYSTEM_FILES = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"];

/** An agent keeps its connections open for the next request. */
const agents = new Map<string, EnvHttpProxyAgent>();

export async function fetchThrough(route: Route, url: URL, init?: RequestInit): Promise<Response> {
  const key = JSON.stringify(route);
  const dispatcher = agents.get(key) ?? agentFor(route);
  agents.set(key, dispatcher);
  const { body, status, headers } = await fetch(url, { ...(init as ProxiedInit), dispatcher });
  return new Response(body as ReadableStream | null, { status, headers: [...headers] });
}

function agentFor({ httpProxy, httpsProxy, noProxy, rootFiles }: Route): EnvHttpProxyAgent {
  const { getCACertificates } = tls as { getCACertificates?: (store: string) => string[] };
  const trust = rootFiles && {
    secureContext: tls.createSecureContext({
      ca: [
        ...tls.rootCertificates,
        ...(getCACertificates?.("system") ?? []),
        ...[...SYSTEM_FILES, ...rootFiles].filter(existsSync).map((file) => readFileSync(file)),
      ],
    }),
  };
  const proxies = { httpProxy: checked(httpProxy), httpsProxy: checked(httpsProxy), noProxy };
  return new EnvHttpProxyAgent({
    ...proxies,
    ...(trust && { connect: trust, requestTls: trust, proxyTls: trust }),
  });
}

/** People leave out the scheme. The message leaves out the address, which may hold a password. */
function checked(proxy: string): string {
  const address = proxy === "" || proxy.includes("://") ? proxy : `http://${proxy}`;
  if (address === "" || (/^https?:/i.test(address) && URL.canParse(address))) return address;
  throw new Error("the proxy is not an http or https address");
}
