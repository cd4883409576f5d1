import { onTestFinished, vi } from "vitest";
// Loaded now, or the first registration would spend its wait for a listing on that.
import "../../src/sources/mcp/connect.js";
import { send, serve } from "../support/http.js";
import { owner, sandbox } from "../support/sandbox.js";
import { startService } from "./service.mjs";

export const LOOPBACK = { registry: { allowed_hosts: ["127.0.0.1"] } };
export const FIND_LEAD = {
  server: "crm",
  name: "find_lead",
  description: "Find a lead",
  inputSchema: { type: "object" },
};
export const soon = (check) => vi.waitFor(check, { timeout: 15_000, interval: 25 });

export async function service(name = "one", options = {}) {
  const started = await startService(name, options);
  onTestFinished(started.close);
  return started;
}

export const instanceIds = async (gateway, server = "stock") =>
  (await gateway.servers.instances(server)).map(({ id }) => id);

export async function changes(gateway) {
  const { events } = await gateway.auditLog.list(owner, { kind: ["change"] });
  return events.filter(({ tool_id }) => !tool_id).reverse();
}

export async function rig(config = {}, box = sandbox()) {
  const { gateway, url } = await serve(box, { ...LOOPBACK, ...config });
  const client =
    (auth) =>
    (method, path, body = undefined, headers = {}) =>
      send(`${url}/api/v1/servers${path}`, { method, body, headers: { ...auth, ...headers } });
  return {
    box,
    gateway,
    url,
    admin: client({}),
    async holder(terms) {
      const { secret } = await gateway.identity.create(owner, terms);
      return client({ authorization: `Bearer ${secret}` });
    },
  };
}
