/** Prometheus metrics: the gauges, and who may read them. The counters are in counters.ts. */

import { Counter, Gauge, Registry } from "prom-client";
import type { Catalog } from "../../catalog/catalog.js";
import type { SyncScheduler } from "../../catalog/scheduler.js";
import type { Config } from "../../config/config.js";
import { type Caller, findProfile } from "../../domain/caller.js";
import { profilesOf } from "../../domain/memberships.js";
import { METRICS_SCOPE } from "../../domain/rights.js";
import { holdsRole } from "../../domain/roles.js";
import type { Tool } from "../../domain/tool.js";
import { GatewayError } from "../../lib/errors.js";
import { incrementalFlatMap } from "../../lib/incremental.js";
import { VERSION } from "../../lib/version.js";
import type { Recorder } from "../../store/recorder.js";
import type { Store } from "../../store/store.js";
import { boundedLabel, countEvents, MAX_SERVERS } from "./counters.js";

interface GaugeDeps {
  catalog: Pick<Catalog, "snapshot">;
  sync: Pick<SyncScheduler, "statuses" | "forServer">;
  store: Pick<Store, "health" | "approvals">;
  recorder: Pick<Recorder, "unwritten">;
}

type Sample = [label: string, value: number];

/** No gauge waits for a database that is down, so that scraping works then too. */
function registerGauges(registry: Registry, { catalog, sync, store, recorder }: GaugeDeps): void {
  const registers = [registry];
  function single(name: string, help: string, read: () => number): void {
    const gauge: Gauge = new Gauge({ name, help, registers, collect: () => gauge.set(read()) });
  }
  /** Samples with one label add up. */
  function labelled(name: string, help: string, label: string, read: () => Sample[]): void {
    function collect(): void {
      const sums = new Map<string, number>();
      for (const [key, value] of read()) sums.set(key, (sums.get(key) ?? 0) + value);
      gauge.reset();
      for (const [key, sum] of sums) gauge.set({ [label]: key }, sum);
    }
    const gauge: Gauge = new Gauge({ name: `toolcaddy_${name}`, help, labelNames: [label], registers, collect });
  }
  const tally = (known: string[], found: readonly string[]) => [
    ...known.map((key): Sample => [key, 0]),
    ...found.map((key): Sample => [key, 1]),
  ];
  function load(kind: "running" | "waiting"): Sample[] {
    const label = boundedLabel(MAX_SERVERS);
    return sync.statuses().map(({ name }) => [label(name), sync.forServer(name)?.source.load[kind] ?? 0]);
  }

  const notActive = incrementalFlatMap(({ status }: Tool) => (status === "active" ? [] : [status]));
  labelled("tools", "Tools in the catalog.", "status", () => {
    const { tools } = catalog.snapshot();
    const others = notActive(tools);
    return [["active", tools.length - others.length], ...tally(["inactive", "quarantined", "invalid"], others)];
  });
  labelled("servers", "Servers, by their last known state.", "state", () => {
    const states = sync.statuses().map(({ state }) => state);
    return tally(["pending", "ready", "down", "disabled", "broken"], states);
  });
  labelled("server_up", "1 for a server that is ready, and 0 for one that is down or broken.", "server", () =>
    sync
      .statuses()
      .flatMap(({ name, state }): Sample[] =>
        state === "pending" || state === "disabled" ? [] : [[name, Number(state === "ready")]],
      )
      .sort(([, a], [, b]) => a - b)
      .slice(0, MAX_SERVERS),
  );
  labelled("calls_running", "Calls that a server is working on.", "server", () => load("running"));
  labelled("calls_queued", "Calls that wait for their turn at a server.", "server", () => load("waiting"));
  labelled("build_info", "Always 1.", "version", () => [[VERSION, 1]]);
  single("toolcaddy_store_up", "0 while the database is out of reach.", () => Number(!store.health.outage));
  single("toolcaddy_events_unwritten", "Events that the store has yet to take.", () => recorder.unwritten());
  const waiting: Gauge = new Gauge({
    name: "toolcaddy_approvals_waiting",
    help: "Calls that wait for approval, on all nodes together.",
    registers,
    async collect() {
      const count = await store.approvals.countIfAvailable();
      if (count !== undefined) waiting.set(count);
    },
  });

  // Not prom-client's defaults, which wake an idle process a hundred times a second and can't be stopped.
  single("process_resident_memory_bytes", "Resident memory, without child processes.", () => process.memoryUsage.rss());
  single("nodejs_heap_size_used_bytes", "The JavaScript heap in use.", () => process.memoryUsage().heapUsed);
  single("process_start_time_seconds", "When the process started, in Unix time.", () => performance.timeOrigin / 1000);
  const cpu: Counter = new Counter({
    name: "process_cpu_seconds_total",
    help: "User and system CPU time.",
    registers,
    collect() {
      const { user, system } = process.cpuUsage();
      cpu.reset();
      cpu.inc((user + system) / 1e6);
    },
  });
}

type MetricsDeps = GaugeDeps & { config: Pick<Config, "profiles">; recorder: Pick<Recorder, "listen"> };

/** Starts counting. Earlier events are not included. */
export function startMetrics(deps: MetricsDeps) {
  const registry = new Registry();
  deps.recorder.listen(countEvents(registry, deps.catalog));
  registerGauges(registry, deps);
  return {
    registry,
    contentType: registry.contentType,
    /** In Prometheus's text format. Labels name every tenant's tools, so it takes an auditor of them all, or a scope of its own. */
    async read(caller: Caller): Promise<string> {
      const granted = [caller.rights, ...profilesOf(caller).map((name) => findProfile(deps.config, name))];
      if (holdsRole(caller, "auditor", {}) || granted.some((own) => own?.scopes?.includes(METRICS_SCOPE)))
        return registry.metrics();
      throw new GatewayError(
        "forbidden",
        `Only an admin or auditor of every tenant, or a caller with the scope ${METRICS_SCOPE}, may read the metrics.`,
        {
          hint: `Make a token with: toolcaddy token create prometheus --scope ${METRICS_SCOPE} --deny "server=*"`,
        },
      );
    },
  };
}
