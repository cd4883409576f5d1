/** The one answer to "is this server up?". Breakers, restarts, listings and health checks all report here. */
import type { ServerConfig } from "../../config/config.js";
import { poolInstances } from "../../config/source-kinds.js";
import { fingerprintJson } from "../../lib/json/fingerprint.js";
import type { Log } from "../../lib/log.js";
import type { Store } from "../../store/store.js";
import { BackOff } from "../guards/back-off.js";
import type { Host, Source } from "../source.js";
import { type HealthChecks, serverHealthCheck } from "./health-checks.js";

/** Long enough that a gateway which its client starts only to probe it launches nothing. */
const RECHECK_MS = 15_000;

interface ServerHealthDeps {
  store: Pick<Store, "instances">;
  checks: Pick<HealthChecks, "problem">;
  log: Log;
  host?: Host;
  /** Present in a gateway that serves clients. */
  window?: object;
}

export const emptyPoolMessage = ({ name }: ServerConfig) => `Server "${name}" is down: it has no instances.`;

/** Why a whole server is down, as far as its entry and its health checks tell. */
function serverProblem(server: ServerConfig, checks: ServerHealthDeps["checks"]): string | undefined {
  if (server.endpoint.kind !== "pool") {
    const problem = checks.problem(server, serverHealthCheck(server));
    return problem && `Server "${server.name}" is down. ${problem}`;
  }
  const instances = poolInstances(server);
  if (instances.length === 0) return emptyPoolMessage(server);
  const allFail = instances.every(({ endpoint }) => checks.problem(server, endpoint.healthCheck) !== undefined);
  return allFail ? `Every instance of server "${server.name}" fails its health check.` : undefined;
}

export class ServerHealth {
  /** Resolves to whether the store accepted this process's last report. */
  stored: Promise<boolean> | undefined;
  /** When a listing last ended, well or badly. */
  triedAt = 0;
  /** This gateway's own last attempt failed. */
  failedHere = false;
  /** Why the server could not be reached or listed when last tried, by this process or another. */
  #reported: string | undefined;
  #reportedAt = 0;
  readonly #failedListings = new BackOff();
  readonly #server: () => ServerConfig;
  readonly #source: Pick<Source, "endpointKey" | "connected">;
  readonly #deps: ServerHealthDeps;
  readonly #onStatus: () => void;

  constructor(
    server: () => ServerConfig,
    source: Pick<Source, "endpointKey" | "connected">,
    deps: ServerHealthDeps,
    onStatus: () => void,
  ) {
    this.#onStatus = onStatus;
    this.#server = server;
    this.#source = source;
    this.#deps = deps;
  }

  /** Why the server is down, or undefined if it is not known to be. */
  get problem(): string | undefined {
    return serverProblem(this.#server(), this.#deps.checks) ?? this.#reported;
  }

  /** A server that is marked as down must be tried again from time to time, whichever process marked it. */
  get needsRecheck(): boolean {
    return this.#reported !== undefined && Date.now() - Math.max(this.#reportedAt, this.triedAt) > RECHECK_MS;
  }

  /** The earliest time for another listing, after failed ones. */
  get nextListingAt(): number {
    return this.#failedListings.nextAt;
  }

  listingSucceeded(): void {
    this.triedAt = Date.now();
    this.resetBackOff();
  }

  listingFailed(): void {
    this.triedAt = Date.now();
    this.#failedListings.fail();
  }

  resetBackOff(): void {
    this.#failedListings.reset();
  }

  /** Marks the server as down, or with undefined as up, for every process on the store. */
  report(problem: string | undefined): void {
    this.failedHere = problem !== undefined;
    if (problem === this.#reported && this.stored) return;
    if (problem !== undefined) this.#deps.log.warn(problem);
    this.#setReported(problem);
    const server = this.#server();
    // Other processes can't call a program's own functions, so they need not know of them.
    if (server.origin === "library") return;
    const keys = new Set([this.#source.endpointKey, this.#launchKey]);
    this.stored = this.#deps.store.instances.report(server, [...keys], problem).then(
      () => true,
      () => false,
    );
  }

  /** Loads what other processes have reported, unless this one has a connection or a newer report. */
  async load(): Promise<void> {
    const { stored } = this;
    if ((await stored) === false) return;
    const endpoint = this.#deps.window ? this.#launchKey : this.#source.endpointKey;
    const key = { source: this.#server().name, endpoint };
    const problem = await this.#deps.store.instances.problem(key);
    if (!this.#source.connected && stored === this.stored && problem !== this.#reported) this.#setReported(problem);
  }

  /**
   * One entry may launch another program, or none, with another PATH. So a window takes only the reports that were made
   * with its own, while a command takes the latest of all.
   */
  get #launchKey(): string {
    const { endpointKey } = this.#source;
    if (this.#server().endpoint.kind !== "stdio") return endpointKey;
    return `launch:${fingerprintJson([endpointKey, this.#deps.host?.env.PATH ?? ""])}`;
  }

  #setReported(problem: string | undefined): void {
    this.#reported = problem;
    this.#reportedAt = Date.now();
    this.#onStatus();
  }
}
