import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import type { InstanceDocument, ServerDocument } from "../src/features/registry/servers/schemas.js";
import { syncedGateway } from "./support/gateway.js";
import { median, printTable } from "./support/report.js";

const LEASES = 15;
const HEARTBEATS = 100;
const POLL_MS = 10;

async function serve({ command, args }: { command: string; args: string[] }) {
  const child = spawn(command, args, { stdio: ["ignore", "ignore", "pipe"] });
  process.on("exit", () => child.kill());
  let printed = "";
  for await (const text of child.stderr.iterator({ destroyOnReturn: false })) {
    printed += text;
    const url = /http:\/\/127\.0\.0\.1:\d+/.exec(printed)?.[0];
    if (!url) continue;
    async function ask<Reply>(method: string, path: string, body?: object): Promise<Reply> {
      const init = { method, headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
      const reply = await fetch(`${url}/api/v1/servers/stock${path}`, init);
      if (!reply.ok) throw new Error(await reply.text());
      return (await reply.json()) as Reply;
    }
    return { ask, stop: () => child.kill() };
  }
  throw new Error(`The gateway did not start: ${printed}`);
}

/** How long after its end an unrenewed lease is out of each process's pool, and what a heartbeat costs. */
export async function leases(): Promise<void> {
  const service = createServer((_, response) => response.end()).listen(0, "127.0.0.1");
  await once(service, "listening");
  const url = `http://127.0.0.1:${(service.address() as AddressInfo).port}`;
  const config = { embeddings: "none", http: { auth: "none" }, registry: { allowed_hosts: ["127.0.0.1"] } };
  const command = (await syncedGateway(config)).command("serve", "--http", "--port", "0");
  const [first, second] = await Promise.all([serve(command), serve(command)]);
  await first.ask("PUT", "/instances/kept", { url, lease_seconds: 600, server: { type: "rest" } });

  async function lateness({ ask }: typeof first, id: string, endsAt: number): Promise<number> {
    const isListed = async () => (await ask<ServerDocument>("GET", "")).instances.some((one) => one.id === id);
    await delay(endsAt - 500 - Date.now());
    // One that was never seen in the pool is no measurement.
    if (!(await isListed())) return Number.NaN;
    while (await isListed()) await delay(POLL_MS);
    return Date.now() - endsAt;
  }
  const delays: number[][] = [];
  for (let round = 0; round < LEASES; round++) {
    // Uneven lengths, so that the ends fall all over the gateways' own cycle.
    const request = { url, lease_seconds: 2 + (round % 10) / 37 };
    const { id, lease_expires_at } = await first.ask<InstanceDocument>("PUT", `/instances/i${round}`, request);
    delays.push(await Promise.all([first, second].map((one) => lateness(one, id, Date.parse(lease_expires_at ?? "")))));
  }
  const row = (Process: string, at: number) => {
    const own = delays.map((pair) => pair[at] ?? Number.NaN).filter((ms) => !Number.isNaN(ms));
    return { Process, Leases: own.length, "Median ms": median(own), "Longest ms": Math.max(...own) };
  };
  printTable("From a lease's end until its instance is out", [row("Took the registration", 0), row("Another", 1)]);

  async function time(method: string, path: string): Promise<number> {
    const times: number[] = [];
    for (let done = 0; done < HEARTBEATS; done++) {
      const startedAt = performance.now();
      await second.ask(method, path);
      times.push(performance.now() - startedAt);
    }
    return median(times);
  }
  const [read, beat] = [await time("GET", ""), await time("POST", "/instances/kept/heartbeat")];
  printTable("A heartbeat", [{ "Median ms": beat, "Reading the server, ms": read, Ratio: beat / read }]);
  for (const { stop } of [first, second]) stop();
  service.close();
}
