import type { ServerConfig } from "../../config/config.js";
import { poolInstances } from "../../config/endpoints.js";
import type { Log } from "../../lib/log.js";
import type { Store } from "../../store/store.js";
import type { Source } from "../source.js";
import { type HealthChecks, serverHealthCheck } from "./health-checks.js";

/** Long enough that a gateway which is only probed by its client launches nothing. */
const RECHECK_MS = 15_000;

interface HealthDeps {
  store: Pick<Store, "instances">;
  log: Log;
  onStatus(): void;
}

/** Whether a server is down, as every process on the store sees it. */
export class ServerHealth {
  /** Why the server could not be reached or listed when last tried, by this process or another. */
  problem: string | undefined;
  /** Says whether the store took this process's last report. */
  stored: Promise<boolean> | undefined;
  private changedAt = 0;

  constructor(
    private readonly server: ServerConfig,
    private readonly source: Pick<Source, "endpointKey" | "connected">,
    private readonly deps: HealthDeps,
  ) {}

  /** A server is never left marked as down without being tried again, whoever marked it. */
  needsCheck(triedAt: number): boolean {
    return this.problem !== undefined && Date.now() - Math.max(this.changedAt, triedAt) > RECHECK_MS;
  }

  set(problem: string | undefined): void {
    if (problem === this.problem && this.stored) return;
    if (problem !== undefined) this.deps.log.warn(problem);
    this.take(problem);
    // The health of a program's own functions is no news to other processes.
    if (this.server.origin === "library") return;
    this.stored = this.deps.store.instances.report(this.server, this.source.endpointKey, problem).then(
      () => true,
      () => false,
    );
  }

  /** Takes up what the store holds, unless this process knows better. */
  async load(): Promise<void> {
    const { stored, server, source } = this;
    if ((await stored) === false) return;
    const problem = await this.deps.store.instances.problem({ source: server.name, endpoint: source.endpointKey });
    if (!source.connected && stored === this.stored && problem !== this.problem) this.take(problem);
  }

  private take(problem: string | undefined): void {
    this.problem = problem;
    this.changedAt = Date.now();
    this.deps.onStatus();
  }
}

export const emptyPoolMessage = ({ name }: ServerConfig) => `Server "${name}" is down: it has no instances.`;

/** Why a whole server is down, as far as its entry and its health checks tell. */
export function serverProblem(server: ServerConfig, checks: Pick<HealthChecks, "problem">): string | undefined {
  if (server.endpoint.kind !== "pool") {
    const problem = checks.problem(server, serverHealthCheck(server));
    return problem && `Server "${server.name}" is down. ${problem}`;
  }
  const instances = poolInstances(server);
  if (instances.length === 0) return emptyPoolMessage(server);
  const allFail = instances.every(({ endpoint }) => checks.problem(server, endpoint.healthCheck) !== undefined);
  return allFail ? `Every instance of server "${server.name}" fails its health check.` : undefined;
}
