import { setTimeout as delay } from "node:timers/promises";
import { randomLcg, randomLogNormal } from "d3-random";
import type { Caller } from "../../src/domain/caller.js";
import { toolId } from "../../src/domain/ids.js";
import type { JudgedQuery } from "../../src/features/evaluation/data-set.js";
import type { Gateway } from "../../src/gateway.js";

const HOUR_MS = 3_600_000;
const TASKS_BY_HOUR = [2, 1, 1, 2, 3, 5, 8, 11, 13, 12, 9, 7, 10, 14, 15, 12, 10, 7, 5, 4, 6, 8, 9, 7];
const CALLERS = ["support-agent", "release-bot", "research-agent"];
const PLACEHOLDERS: Record<string, unknown> = { string: "example", integer: 1, number: 1, boolean: true, array: [] };

const random = randomLcg(7);
const latencyMs = randomLogNormal.source(random)(4.4, 0.5);
/** Early items more often, as a few needs make up most of real use. */
const pick = <T>(items: readonly T[]) => items[Math.floor(random() ** 2 * items.length)] as T;

/** What a replayed server answers to any call. */
export async function scriptedResult() {
  await delay(latencyMs());
  const isError = random() < 0.05;
  return { isError, content: [{ type: "text", text: isError ? "429: too many requests to this service." : "Done." }] };
}

async function doTask(gateway: Gateway, caller: Caller, { query, needs }: JudgedQuery): Promise<void> {
  const { queryId } = await gateway.search.provision(caller, { query, maxTools: 5 });
  const [server = "", name = ""] = needs[0]?.[0]?.split("/") ?? [];
  const tool = gateway.catalog.view(caller).get(toolId(server, name));
  if (!tool) return;
  const { required = [], properties = {} } = tool.inputSchema as {
    required?: string[];
    properties?: Record<string, { type?: string; enum?: unknown[] }>;
  };
  const exampleOf = (key: string) =>
    properties[key]?.enum?.[0] ?? PLACEHOLDERS[properties[key]?.type ?? "string"] ?? {};
  const request = {
    name: tool.id,
    arguments: Object.fromEntries(required.map((key) => [key, exampleOf(key)])),
    queryId,
  };
  const calls = Array.from({ length: 1 + Math.floor(random() * 5) }, () => gateway.call(caller, request));
  const [first] = await Promise.allSettled(calls);
  gateway.analytics.feedback(caller, {
    queryId,
    completed: first?.status === "fulfilled" && !first.value.result.isError,
  });
}

/** Searches and calls as three agents would in a day, with the clock set back to each hour in turn. */
export async function liveScriptedDay(gateway: Gateway, queries: readonly JudgedQuery[]): Promise<void> {
  const { now } = Date;
  const shuffled = queries.toSorted(() => random() - 0.5);
  for (const [hour, tasks] of TASKS_BY_HOUR.entries()) {
    Date.now = () => now() - (TASKS_BY_HOUR.length - 1 - hour) * HOUR_MS;
    for (let task = 0; task < tasks; task++) {
      const principal = pick(CALLERS);
      const caller: Caller = { principal, tenant: "default", surface: "http", admin: false, session: `${hour}` };
      await doTask(gateway, caller, pick(shuffled));
    }
  }
  Date.now = now;
}
