import type { ServerConfig } from "../../config/config.js";
import { instancesOf } from "../../config/endpoints.js";
import { checkOf, type HealthChecks } from "./health-checks.js";

export const emptyPool = ({ name }: ServerConfig) => `Server "${name}" is down: it has no instances.`;

/** Why a whole server is down, as far as its entry and its health checks tell. */
export function serverProblem(server: ServerConfig, checks: Pick<HealthChecks, "problem">): string | undefined {
  if (server.endpoint.kind !== "pool") {
    const problem = checks.problem(server, checkOf(server));
    return problem && `Server "${server.name}" is down. ${problem}`;
  }
  const instances = instancesOf(server);
  if (instances.length === 0) return emptyPool(server);
  const allFail = instances.every(({ endpoint }) => checks.problem(server, endpoint.healthCheck) !== undefined);
  return allFail ? `Every instance of server "${server.name}" fails its health check.` : undefined;
}
