import type { Catalog } from "../../catalog/catalog.js";
import type { SyncScheduler } from "../../catalog/scheduler.js";
import type { InstanceStatus, ServerStatus } from "../../catalog/server-status.js";
import type { Config, ServerConfig } from "../../config/config.js";
import type { HealthCheck } from "../../config/health-check.js";
import { checkKey, type HealthChecks, instanceKey, serverHealthCheck } from "../../sources/health/health-checks.js";
import { Pool } from "../../sources/pool/pool.js";
import { isUnreachable } from "../../store/outage.js";
import type { Store } from "../../store/store.js";

interface InstanceDeps {
  config: Pick<Config, "servers">;
  catalog: Pick<Catalog, "snapshot">;
  sync: Pick<SyncScheduler, "member" | "statuses">;
  checks: Pick<HealthChecks, "probe">;
  store: Pick<Store, "instances">;
}

type Reports = Awaited<ReturnType<Store["instances"]["reports"]>>;

/** What this process has seen for itself, and for the rest, what any process last stored. */
export function createInstanceReports({ config, catalog, sync, checks, store }: InstanceDeps) {
  const outcomeOf = (server: ServerConfig, check: HealthCheck | undefined, reports: Reports) =>
    check && (checks.probe(server, check) ?? reports.get(checkKey(check)));

  function statusesOf(server: ServerConfig, reports: Reports): InstanceStatus[] | undefined {
    const pool = sync.member(server.name)?.source;
    if (!(pool instanceof Pool)) return undefined;
    return pool.members.map((member) => {
      const { instance, inFlight } = member;
      const { id, version, tenant, region, weight, endpoint } = instance;
      const contact = member.state === "unknown" ? reports.get(instanceKey(instance)) : member;
      const checked = outcomeOf(server, endpoint.healthCheck, reports);
      const reason = checked?.problem ?? contact?.problem;
      const state = reason !== undefined ? "down" : contact || checked ? "up" : "unknown";
      return { id, version, tenant, region, weight, state, reason, inFlight };
    });
  }

  return {
    /** Empty for a server that is no pool. For operators: it shows every tenant's. */
    async instances(name: string): Promise<InstanceStatus[]> {
      const server = config.servers.find((one) => one.name === name);
      return (server && statusesOf(server, await store.instances.reports(name))) ?? [];
    },

    /** Every server's status, with its instances and what its health checks say. */
    async servers(): Promise<ServerStatus[]> {
      const servers = new Map(config.servers.map((server) => [server.name, server]));
      const checkedTools = catalog.snapshot().tools.filter(({ metadata }) => metadata.health_check);
      const withHealth = async (status: ServerStatus): Promise<ServerStatus> => {
        const server = servers.get(status.name);
        const tools = checkedTools.filter((tool) => tool.server === status.name);
        if (!server || !(status.transport === "pool" || serverHealthCheck(server) || tools.length > 0)) return status;
        const reports = await store.instances
          .reports(server.name)
          .catch((error) => (isUnreachable(error) ? undefined : Promise.reject(error)));
        if (!reports) return status;
        const problem = outcomeOf(server, serverHealthCheck(server), reports)?.problem;
        const failing = tools.flatMap(({ id, metadata }) => {
          const own = outcomeOf(server, metadata.health_check, reports)?.problem;
          return own === undefined ? [] : `${id} is down. ${own}`;
        });
        return {
          ...status,
          ...(problem !== undefined && { state: "down", reason: `Server "${server.name}" is down. ${problem}` }),
          warnings: [...status.warnings, ...failing],
          instances: statusesOf(server, reports),
        };
      };
      return Promise.all(sync.statuses().map(withHealth));
    },
  };
}
