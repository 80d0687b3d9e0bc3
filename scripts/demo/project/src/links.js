import { allow } from "./limiter.js";

const links = new Map();

export function shorten(client, url, now = Date.now()) {
  if (!allow(client, now)) return { status: 429 };
  const code = (links.size + 1000).toString(36);
  links.set(code, new URL(url).href);
  return { status: 201, code };
}

export function follow(code) {
  return links.has(code) ? { status: 302, location: links.get(code) } : { status: 404 };
}
