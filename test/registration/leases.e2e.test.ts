import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import Libsql from "libsql";
import { expect, onTestFinished, test } from "vitest";
import { serveHttp } from "../../src/http/server.js";
import { silentLog } from "../../src/lib/log.js";
import { keepRegistered } from "../../src/library/lease.js";
import { TOKEN } from "../support/http.js";
import { startUntil } from "../support/processes.js";
import { callOn, fromRoot, ON_POSTGRES, owner } from "../support/sandbox.js";
import { changes, instanceIds, rig, service, soon } from "./rig.js";

test("with three instances under load, killing one fails no read call, and its lease then takes it out", async () => {
  const { admin, gateway, url } = await rig();
  const replicas = await Promise.all(
    ["a", "b", "c"].map(async (id) => {
      const { match, kill } = await startUntil([fromRoot("test/registration/service.mjs"), id], {}, /^url (\S+)$/m);
      return { id, url: match[1], kill };
    }),
  );
  for (const { id, url } of replicas) await admin("PUT", `/stock/instances/${id}`, { url, lease_seconds: 600 });

  const answers = [];
  const failures = [];
  let running = true;
  const load = Array.from({ length: 9 }, async () => {
    while (running) {
      const reply = await fetch(`${url}/api/v1/tools/execute/stock__get_stock`, {
        method: "POST",
        headers: { authorization: `Bearer ${TOKEN}` },
      });
      const body = await reply.json();
      if (reply.ok && !body.result.isError) answers.push(body.result.content[0].text);
      else failures.push(body);
    }
  });
  onTestFinished(() => {
    running = false;
  });
  await soon(() => expect(new Set(answers).size).toBe(3));
  await admin("PUT", "/stock/instances/b", { url: replicas[1].url, lease_seconds: 1 });
  await soon(async () => expect((await gateway.servers.instances("stock"))[1].inFlight).toBeGreaterThan(0));
  await replicas[1].kill("SIGKILL");
  await soon(async () => expect(await instanceIds(gateway)).toEqual(["a", "c"]));
  const count = answers.length;
  await soon(() => expect(answers.length).toBeGreaterThan(count + 30));
  running = false;
  await Promise.all(load);
  expect(failures).toEqual([]);
  expect(new Set(answers.slice(count))).toEqual(new Set(["a", "c"]));
});

test("heartbeats through any process keep a lease, and one that lapsed says so", async () => {
  const { admin, gateway, box } = await rig();
  const other = await box.open();
  const { url } = await service();
  // The first registration waits for a listing, which may take longer than a short lease.
  await admin("PUT", "/stock/instances/kept", { url, lease_seconds: 600 });
  await admin("PUT", "/stock/instances/kept", { url, lease_seconds: 3 });
  await admin("PUT", "/stock/instances/left", { url, lease_seconds: 3 });
  await soon(async () => {
    await other.registration.heartbeat(owner, "stock", "kept");
    expect((await changes(gateway)).at(-1)).toMatchObject({ outcome: "lease_expired", detail: { instance: "left" } });
    for (const each of [gateway, other]) expect(await instanceIds(each)).toEqual(["kept"]);
  });
  expect((await changes(gateway)).filter(({ outcome }) => outcome === "lease_expired")).toHaveLength(1);
  const late = await admin("POST", "/stock/instances/left/heartbeat");
  expect(late).toMatchObject({ status: 410, json: { code: "lease_expired" } });
});

test.skipIf(ON_POSTGRES)("a lease ends while the store can't be written", async () => {
  const { admin, gateway, box } = await rig();
  const { url } = await service();
  await admin("PUT", "/stock/instances/b", { url: (await service("stays")).url });
  await admin("PUT", "/stock/instances/a", { url });
  await admin("PUT", "/stock/instances/a", { url, lease_seconds: 1 });
  const file = readdirSync(box.dataDir).find((name) => /\.(db|sqlite)$/.test(name));
  const blocker = new Libsql(join(box.dataDir, file), { timeout: 5_000 });
  blocker.exec("begin immediate");
  try {
    await soon(async () => expect(await instanceIds(gateway)).toEqual(["b"]));
    expect((await callOn(gateway, "stock__get_stock")).content[0].text).toBe("stays");
    expect(blocker.prepare("select id from registered_instances").all()).toHaveLength(2);
  } finally {
    blocker.exec("rollback");
    blocker.close();
  }
});

test("the helper waits for the gateway, outlasts an outage longer than its lease, and deregisters", async () => {
  const { gateway, box } = await rig();
  const { url } = await service();
  // The port is held throughout, by this or by the gateway, but for the moments between.
  const outage = createServer((_, response) => response.writeHead(502).end());
  await once(outage.listen(0, "127.0.0.1"), "listening");
  const { port } = outage.address();
  async function comeUp() {
    outage.close().closeAllConnections();
    const up = await serveHttp(gateway, { host: "127.0.0.1", port, dataDir: box.dataDir, log: silentLog });
    onTestFinished(up.close);
    return up;
  }
  const errors = [];
  const options = {
    gateway: `http://127.0.0.1:${port}`,
    token: TOKEN,
    name: "stock",
    instance: { url },
    leaseSeconds: 1,
  };
  const starting = keepRegistered({ ...options, onError: (error) => errors.push(error) });
  await soon(() => expect(errors).not.toEqual([]));
  const first = await comeUp();
  const lease = await starting;
  onTestFinished(lease.stop);
  await expect(keepRegistered({ ...options, token: "wrong" })).rejects.toMatchObject({ code: "unauthenticated" });

  await first.close();
  await once(outage.listen(port, "127.0.0.1"), "listening");
  await soon(async () => expect(await instanceIds(gateway)).toEqual([]));
  await comeUp();
  await soon(async () => expect(await instanceIds(gateway)).toEqual([lease.id]));
  const { lease_expires_at: end } = (await gateway.registration.get(owner, "stock")).instances[0];
  await delay(Date.parse(end) - Date.now());
  await soon(async () => expect(await instanceIds(gateway)).toEqual([lease.id]));
  await lease.stop();
  expect(await instanceIds(gateway)).toEqual([]);
});
