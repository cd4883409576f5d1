import { expect, test } from "vitest";
import { ConfigHolder } from "../../src/config/holder.js";
import { loadConfig } from "../../src/config/load.js";

test("a loaded config is frozen throughout, and the object that it was given is not", async () => {
  const inputSchema = { type: "object", properties: {} };
  const config = await loadConfig({ mcpServers: { s: { command: "x", tool_overrides: { t: { inputSchema } } } } });
  const [server] = config.servers;
  const parts = [config, config.policy, config.servers, server, server.endpoint.args, server.toolOverrides.get("t")];
  expect(parts.map(Object.isFrozen)).not.toContain(false);
  expect(Object.isFrozen(inputSchema)).toBe(false);
});

test("a new config shows through the view, but for the keys that wait for a restart", async () => {
  const holder = new ConfigHolder(await loadConfig({}));
  const { view } = holder;
  const next = await loadConfig({ region: "eu", report_problem: true, http: { auth: "none", drain_seconds: 3 } });
  expect(holder.replace(next)).toEqual({ changed: ["http", "region"], awaitingRestart: ["report_problem", "http"] });
  expect(view).toMatchObject({ region: "eu", reportProblem: false, http: { auth: "token", drainSeconds: 3 } });
  expect(view.warnings).toHaveLength(2);
  expect(() => Object.assign(view, { region: "us" })).toThrow(TypeError);

  expect(holder.replace(await loadConfig({}))).toEqual({ changed: ["http", "region"], awaitingRestart: [] });
  expect([view.region, view.warnings]).toEqual([undefined, []]);
});
