// A bundle of its own, loaded only by those who have a proxy. Node's own `fetch` cannot be given one.
import { EnvHttpProxyAgent, fetch, type RequestInit as ProxiedInit } from "undici";

/** Each is empty when unset, so that the host's own environment never fills in for it. */
export interface Proxies {
  httpProxy: string;
  httpsProxy: string;
  noProxy: string;
}

/** An agent keeps its connections open for the next request. */
const agents = new Map<string, EnvHttpProxyAgent>();

export async function fetchThrough(proxies: Proxies, url: URL, init?: RequestInit): Promise<Response> {
  const key = JSON.stringify(proxies);
  const dispatcher =
    agents.get(key) ??
    new EnvHttpProxyAgent({
      ...proxies,
      httpProxy: checked(proxies.httpProxy),
      httpsProxy: checked(proxies.httpsProxy),
    });
  agents.set(key, dispatcher);
  const { body, status, headers } = await fetch(url, { ...(init as ProxiedInit), dispatcher });
  return new Response(body as ReadableStream | null, { status, headers: [...headers] });
}

/** People leave out the scheme. The message leaves out the address, which may hold a password. */
function checked(proxy: string): string {
  const address = proxy === "" || proxy.includes("://") ? proxy : `http://${proxy}`;
  if (address === "" || (/^https?:/i.test(address) && URL.canParse(address))) return address;
  throw new Error("the proxy is not an http or https address");
}
