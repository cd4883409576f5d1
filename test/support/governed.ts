import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { onTestFinished } from "vitest";
import { loadConfig } from "../../src/config/load.js";
import { serveHttp } from "../../src/http/server.js";
import { send } from "./http.js";
import { owner } from "./sandbox.js";

const MODERN = { versionNegotiation: { mode: { pin: "2026-07-28" } } };

/** A gateway on HTTP, whose config can be replaced at once, and whose callers come with real tokens. */
export async function governed(box, config) {
  const warnings = [];
  const log = { info() {}, warn: (line) => warnings.push(line) };
  let apply;
  const configWatch = {
    async readNow() {},
    follow(reload) {
      apply = reload;
      return () => {};
    },
  };
  const gateway = await box.open(config, { configWatch, log });
  const { url, close } = await serveHttp(gateway, { host: "127.0.0.1", port: 0, dataDir: box.dataDir, log });
  onTestFinished(close);
  await gateway.catalog.waitForListings();
  let tokens = 0;

  function callerOf(secret) {
    const headers = { authorization: `Bearer ${secret}` };
    return {
      api: (path, options) => send(`${url}/api/v1/${path}`, { ...options, headers }),
      get: (path) => send(`${url}/api/v1/tools/${path}`, { headers }),
      post: (path, body) => send(`${url}/api/v1/tools/${path}`, { method: "POST", body, headers }),
      async connect(era = "modern", path = "/mcp") {
        const client = new Client({ name: "test-client", version: "1" }, era === "modern" ? MODERN : {});
        await client.connect(new StreamableHTTPClientTransport(new URL(path, url), { requestInit: { headers } }));
        onTestFinished(() => client.close());
        return client;
      },
    };
  }

  return {
    gateway,
    url,
    callerOf,
    warnings,
    async reload(next) {
      box.writeConfig(next);
      await apply(await loadConfig(box.configFile));
    },
    async callerWith(terms) {
      const { secret } = await gateway.identity.create(owner, { name: `caller-${tokens++}`, ...terms });
      return callerOf(secret);
    },
  };
}
