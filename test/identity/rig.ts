import { onTestFinished } from "vitest";
import { send, serve } from "../support/http.js";
import { sandbox, tool } from "../support/sandbox.js";

export const bearer = (token) => ({ authorization: `Bearer ${token}` });

/** A gateway over HTTP. With `withTools`, it lists `open__look` for all and `pay__send` for holders of `pay`. */
export async function rig(config = {}, { withTools = false } = {}) {
  const box = sandbox();
  const open = box.fixture("open", { tools: [tool("look")] });
  const pay = box.fixture("pay", { tools: [tool("send")] });
  const mcpServers = withTools ? { open: open.entry, pay: { ...pay.entry, required_scopes: ["pay"] } } : {};
  const { gateway, url } = await serve(box, { mcpServers, tool_exposure_mode: "direct_flat", ...config });
  const tokens = (options = {}, path = "") => send(`${url}/api/v1/tokens${path}`, options);
  return {
    box,
    open,
    gateway,
    url,
    tokens,
    create: async (body) => (await tokens({ method: "POST", body })).json,
    use: (token) => send(`${url}/api/v1/tools/registry`, { headers: bearer(token) }),
  };
}

const ACCEPT = { accept: "application/json, text/event-stream", "content-type": "application/json" };
const CLIENT = { name: "test-client", version: "1" };

/** Gives a stream that is open, and whose `ended` turns true when the gateway ends it. */
async function watch(url, init) {
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const response = await fetch(`${url}/mcp`, { ...init, signal: stop.signal });
  const stream = { status: response.status, ended: false };
  void Promise.allSettled([response.text()]).then(() => Object.assign(stream, { ended: true }));
  return stream;
}

export function listen(url, token) {
  const method = "subscriptions/listen";
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientInfo": CLIENT,
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  return watch(url, {
    method: "POST",
    headers: { ...ACCEPT, ...bearer(token), "mcp-protocol-version": "2026-07-28", "mcp-method": method },
    body: JSON.stringify({
      jsonrpc: "2.0",
      id: 1,
      method,
      params: { _meta, notifications: { toolsListChanged: true } },
    }),
  });
}

/** A legacy session spoken by hand, since a client would not change its token from one request to the next. */
export async function legacySession(url, firstToken) {
  let id = 0;
  const headers = { ...ACCEPT };
  const ask = (token, method, params = {}) =>
    send(`${url}/mcp`, {
      method: "POST",
      headers: { ...headers, ...bearer(token) },
      body: { jsonrpc: "2.0", id: ++id, method, params },
    });
  const hello = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: CLIENT };
  headers["mcp-session-id"] = (await ask(firstToken, "initialize", hello)).headers["mcp-session-id"];
  const result = async (...request) => JSON.parse(/^data: (\{.*)$/m.exec((await ask(...request)).raw)[1]).result;
  return {
    ask,
    result,
    tools: async (token) => (await result(token, "tools/list")).tools.map(({ name }) => name),
    stream: (token) => watch(url, { headers: { ...headers, ...bearer(token) } }),
  };
}
