import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { owner, sandbox, tool } from "../support/sandbox.js";

const TOOLS = [
  tool("create_ticket", { description: "Create a ticket in the help desk." }),
  tool("create_incident", { description: "Create an incident, page the engineer on call and link a ticket." }),
  tool("get_weather", { description: "Get the weather forecast for a city." }),
];
export const [TICKET, INCIDENT, WEATHER] = TOOLS.map(({ name }) => `desk__${name}`);
export const FAILS = { result: { content: [], isError: true } };

/** A help desk in a sandbox. Each gateway that `open` gives stands for one process on its data folder. */
export function desk() {
  const box = sandbox();
  const mcpServers = { desk: box.fixture("desk", { tools: TOOLS }).entry };
  return {
    box,
    async open(config = {}, options = {}) {
      const gateway = await box.open({ mcpServers, ...config }, options);
      await gateway.catalog.waitForListings();
      return driver(gateway);
    },
    isOnDisk: (text) => readdirSync(box.dataDir).some((file) => readFileSync(join(box.dataDir, file)).includes(text)),
  };
}

function driver(gateway) {
  const find = (query, caller = owner) => gateway.find(caller, { query, limit: 5 });
  const call = (name, { caller = owner, args = {}, ...rest } = {}) =>
    gateway.call(caller, { name, arguments: args, ...rest });
  return {
    gateway,
    find,
    call,
    first: async (query, caller = owner) => (await find(query, caller)).hits[0]?.tool.id,
    async teach(query, name, caller = owner) {
      await find(query, caller);
      await call(name, { caller });
      await gateway.learning.list(caller);
    },
    /** As [tool id, wording, weight]. */
    lessons: async (caller = owner) =>
      (await gateway.learning.list(caller)).flatMap(({ toolId, lessons }) =>
        lessons.map(({ wording, weight }) => [toolId, wording, Number(weight.toFixed(2))]),
      ),
  };
}

/** Moves the clock on, and leaves timers real. */
export function skip({ days = 0, minutes = 0 }) {
  const now = Date.now() + (days * 24 * 60 + minutes) * 60_000;
  vi.useFakeTimers({ toFake: ["Date"], now, shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
}
