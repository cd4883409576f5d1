import { readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { loadConfig } from "../../src/config/load.js";
import { send, serve } from "../support/http.js";
import { callOn, sandbox } from "../support/sandbox.js";
import { openShop, PROTO, PROTOS, startShop } from "./shop.js";

const proto = Object.fromEntries(
  ["shop/v1/shop.proto", "shop/v1/types.proto"].map((name) => [name, readFileSync(`${PROTOS}/${name}`, "utf8")]),
);

async function registry(allowed_hosts) {
  const box = sandbox();
  const configWatch = { follow: vi.fn(() => () => {}) };
  const open = (config) => box.open(config, { configWatch });
  const rig = await serve({ ...box, open }, { registry: { allowed_hosts } });
  async function reload(config) {
    box.writeConfig(config);
    await configWatch.follow.mock.calls[0][0](await loadConfig(box.configFile));
  }
  const register = (entry) =>
    send(`${rig.url}/api/v1/servers/shop`, { method: "PUT", body: { type: "grpc", ...entry } });
  return { ...rig, register, reload };
}

test("a registered service is called at its vetted address under its own name, while that is allowed", async () => {
  const { port, calls } = await startShop();
  const { register, reload, post } = await registry(["127.0.0.1"]);
  expect((await register({ url: `http://localhost:${port}`, proto })).status).toBe(201);
  const quote = () => post("execute/shop__Shop_Quote", { parameters: { count: 2 } });
  expect((await quote()).json.result.structuredContent.count).toBe(2);
  expect(calls[0].getHost()).toBe(`localhost:${port}`);

  await reload({ registry: { allowed_hosts: [] } });
  expect((await quote()).json).toMatchObject({ code: "address_forbidden", details: { may_have_run: false } });
  expect(calls).toHaveLength(1);
});

test("a registered service can't name the gateway's files", async () => {
  const { url } = await startShop();
  const { register } = await registry(["127.0.0.1"]);
  expect((await register({ url, proto: PROTO })).json.detail).toContain("only the config file may name a file");
  expect((await register({ url, proto, include_dirs: [PROTOS] })).status).toBe(400);
});

test("a write goes to another instance when one is down", async () => {
  const [down, up] = [await startShop(), await startShop()];
  down.stop();
  const gateway = await openShop({ instances: [{ url: down.url }, { url: up.url }] });
  for (const count of [1, 2, 3, 4]) await callOn(gateway, "shop__Shop_PlaceOrder", { count });
  expect(up.calls.map(({ request }) => request.count)).toEqual([1, 2, 3, 4]);
});
