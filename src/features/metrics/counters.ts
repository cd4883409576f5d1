/** Counts finds, calls and refusals for Prometheus, with a bounded number of labels. */
import { Counter, Histogram, type Registry } from "prom-client";
import type { Catalog } from "../../catalog/catalog.js";
import type { UsageEvent } from "../../domain/event.js";

const OTHER = "(other)";

/** Gives the first `most` names their own label, and the rest one between them. */
export function boundedLabel(most: number): (name: string) => string {
  const seen = new Set<string>();
  return (name) => {
    if (seen.size < most) seen.add(name);
    return seen.has(name) ? name : OTHER;
  };
}

export const MAX_SERVERS = 200;
const MAX_TOOLS = 500;
const UNKNOWN = "(unknown)";
const SECONDS = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60];

/** Registers the counters, and returns the listener that feeds events to them. */
export function countEvents(registry: Registry, catalog: Pick<Catalog, "snapshot">): (event: UsageEvent) => void {
  const registers = [registry];
  const counter = (name: string, help: string, labelNames: string[]) =>
    new Counter({ name: `toolcaddy_${name}_total`, help, labelNames, registers });
  const histogram = (name: string, help: string, labelNames: string[]) =>
    new Histogram({ name: `toolcaddy_${name}_duration_seconds`, help, labelNames, buckets: SECONDS, registers });
  const calls = counter("calls", "Calls that were sent to a server.", ["server", "tool", "outcome"]);
  const refusals = counter("refusals", "Calls that were never sent.", ["server", "outcome"]);
  const finds = counter("finds", "Searches.", ["outcome"]);
  const callTimes = histogram("call", "The time of a call that was sent, its server's included.", ["server"]);
  const findTimes = histogram("find", "The time of a search.", []);
  const [serverLabel, toolLabel] = [boundedLabel(MAX_SERVERS), boundedLabel(MAX_TOOLS)];

  return ({ kind, source, toolId, outcome, durationMs = 0 }) => {
    if (kind === "find") {
      finds.inc({ outcome });
      findTimes.observe(durationMs / 1000);
    } else if (kind === "call" && source && toolId) {
      const server = serverLabel(source);
      calls.inc({ server, tool: toolLabel(toolId), outcome });
      callTimes.observe({ server }, durationMs / 1000);
    } else if (kind === "refusal") {
      // A name that a caller made up must not use up a label.
      const tool = toolId === undefined ? undefined : catalog.snapshot().byName.get(toolId);
      refusals.inc({ server: tool ? serverLabel(tool.server) : UNKNOWN, outcome });
    }
  };
}
