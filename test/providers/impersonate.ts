import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { listen } from "../agent/support.ts";

/**
 * Serves a hosted provider's real address from loopback, as a company's proxy with its own root certificate would.
 * The proxy connects nowhere. Returns the environment that leads a client to it.
 */
export async function impersonate(host: string, serve) {
  const folder = mkdtempSync(join(tmpdir(), "forkpoint-certificate-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [key, cert] = [join(folder, "key.pem"), join(folder, "cert.pem")];
  const request = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=stand-in".split(" ");
  execFileSync(
    "openssl",
    [...request, "-addext", `subjectAltName=DNS:${host}`, "-keyout", key, "-out", cert],
    { stdio: "ignore" },
  );
  const secure = createSecureServer({ key: readFileSync(key), cert: readFileSync(cert) }, serve);
  const proxy = createServer().on("connect", (_request, socket) => {
    onTestFinished(() => void socket.destroy());
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    secure.emit("connection", socket);
  });
  const address = `http://${await listen(proxy)}`;
  return { HTTPS_PROXY: address, https_proxy: address, NO_PROXY: "", no_proxy: "", SSL_CERT_FILE: cert };
}
