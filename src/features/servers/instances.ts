/** The state of instances and health checks: what this process has seen, or else what any process last stored. */

import type { CatalogParts } from "../../catalog/parts.js";
import type { InstanceStatus, ServerInWindow, ServerStatus } from "../../catalog/server-status.js";
import type { HealthCheck } from "../../config/instances.js";
import { groupBy } from "../../lib/collections.js";
import { checkKey, instanceKey, serverHealthCheck } from "../../sources/health/health-checks.js";
import { Pool } from "../../sources/pool/pool.js";
import type { Store } from "../../store/store.js";
import { asWindowsSee, type ServersInWindows } from "./windows.js";

export type InstanceDeps = CatalogParts<"config" | "store" | "checks" | "servers" | "catalog" | "sync"> & {
  serversInWindows?: ServersInWindows;
};

type Reports = Awaited<ReturnType<Store["instances"]["reports"]>>;

function checkOutcome({ checks }: InstanceDeps, name: string, check: HealthCheck | undefined, reports: Reports) {
  return check && (checks.probe({ name }, check) ?? reports.get(checkKey(check)));
}

function poolStatuses(deps: InstanceDeps, name: string, reports: Reports): InstanceStatus[] | undefined {
  const pool = deps.sync.forServer(name)?.source;
  if (!(pool instanceof Pool)) return undefined;
  return pool.members.map((member) => {
    const { instance, inFlight } = member;
    const { id, version, tenant, region, weight, endpoint } = instance;
    const contact = member.state === "unknown" ? reports.get(instanceKey(instance)) : member;
    const checked = checkOutcome(deps, name, endpoint.healthCheck, reports);
    const reason = checked?.problem ?? contact?.problem;
    const state = reason !== undefined ? "down" : contact || checked ? "up" : "unknown";
    return { id, version, tenant, region, weight, state, reason, inFlight };
  });
}

export async function instanceStatuses(deps: InstanceDeps, name: string): Promise<InstanceStatus[]> {
  return poolStatuses(deps, name, await deps.store.instances.reports(name)) ?? [];
}

/** Every server's status, as the open windows see it, if there are any. */
export function serverStatuses({ sync }: InstanceDeps, windows: readonly ServerInWindow[] = []): ServerStatus[] {
  const byName = groupBy(windows, ({ name }) => name);
  return sync.statuses().map((status) => asWindowsSee(status, byName.get(status.name) ?? []));
}

/** Every server's status, with its instances and what its health checks say. */
export async function detailedStatuses(deps: InstanceDeps): Promise<ServerStatus[]> {
  const checked = deps.catalog.snapshot().tools.filter(({ metadata }) => metadata.health_check);
  const checkedByServer = groupBy(checked, ({ server }) => server);

  async function withDetails(status: ServerStatus): Promise<ServerStatus> {
    const { name } = status;
    const server = deps.servers.get(name);
    const check = server && serverHealthCheck(server);
    const tools = checkedByServer.get(name) ?? [];
    if (status.transport !== "pool" && !check && tools.length === 0) return status;
    const reports = await deps.store.instances.reportsIfAvailable(name);
    if (!reports) return status;
    const problem = checkOutcome(deps, name, check, reports)?.problem;
    const failing = tools.flatMap(({ id, metadata }) => {
      const own = checkOutcome(deps, name, metadata.health_check, reports)?.problem;
      return own === undefined ? [] : `${id} is down. ${own}`;
    });
    return {
      ...status,
      ...(problem !== undefined && { state: "down", reason: `Server "${name}" is down. ${problem}` }),
      warnings: [...status.warnings, ...failing],
      instances: poolStatuses(deps, name, reports),
    };
  }
  const windows = await deps.serversInWindows?.(deps.config.workspace);
  return Promise.all(serverStatuses(deps, windows).map(withDetails));
}
