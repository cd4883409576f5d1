/** Polls the `health_check` URL of each server, instance and tool. */

import type { Fetch } from "../../access/credentials/credential.js";
import type { Egress } from "../../access/network/egress.js";
import type { Network } from "../../access/network/network.js";
import type { ServerConfig, ServerList } from "../../config/config.js";
import type { HealthCheck } from "../../config/instances.js";
import { type Instance, poolInstances } from "../../config/source-kinds.js";
import type { TlsConfig } from "../../config/tls.js";
import type { Secrets } from "../../domain/accounts.js";
import type { Tool } from "../../domain/tool.js";
import { GatewayError } from "../../lib/errors.js";
import { incrementalFilter } from "../../lib/incremental.js";
import { fingerprintText } from "../../lib/json/fingerprint.js";
import type { Log } from "../../lib/log.js";
import type { Store } from "../../store/store.js";

const DEFAULT_INTERVAL_SECONDS = 30;
const LONGEST_INTERVAL_MS = 86_400_000;
const TIMEOUT_MS = 5_000;
/** A first failure is checked again this soon, and only a second one counts. */
const CONFIRM_MS = 250;

interface ProbeOptions {
  check: HealthCheck;
  fetch: Fetch;
  /** Called with the first outcome, and with each change. */
  onChange(problem: string | undefined): void;
}

/** The message leaves out the URL, which may hold a key. */
function describeFailure(error: unknown): string {
  if (error instanceof GatewayError) return error.message;
  if (error instanceof Error && error.name === "TimeoutError") return `no answer within ${TIMEOUT_MS / 1000} s.`;
  const code = error instanceof Error ? (error.cause as NodeJS.ErrnoException | undefined)?.code : undefined;
  return `it could not be reached${code ? ` (${code})` : ""}.`;
}

async function checkOnce({ check, fetch }: ProbeOptions, request = new AbortController()): Promise<string | undefined> {
  const timer = setTimeout(() => request.abort(new DOMException("", "TimeoutError")), TIMEOUT_MS).unref();
  try {
    const { ok, status, body } = await fetch(check.url, { signal: request.signal });
    await body?.cancel();
    return ok ? undefined : `Its health check fails: it answered HTTP ${status}.`;
  } catch (error) {
    return `Its health check fails: ${describeFailure(error)}`;
  } finally {
    clearTimeout(timer);
  }
}

/** Any 2xx answer is a pass, and two failures in a row are a problem. */
class Probe {
  problem: string | undefined;
  hasOutcome = false;
  #failures = 0;
  #timer: NodeJS.Timeout | undefined;
  #request: AbortController | undefined;
  #stopped = false;
  #options: ProbeOptions;

  constructor(options: ProbeOptions) {
    this.#options = options;
    this.#schedule(0);
  }

  follow(options: ProbeOptions): this {
    const isRetimed = options.check.interval_seconds !== this.#options.check.interval_seconds;
    this.#options = options;
    if (isRetimed && !this.#request) this.#schedule(0);
    return this;
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
    this.#request?.abort();
  }

  #schedule(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.#run(), Math.min(ms, LONGEST_INTERVAL_MS)).unref();
  }

  async #run(): Promise<void> {
    this.#request = new AbortController();
    const problem = await checkOnce(this.#options, this.#request);
    this.#request = undefined;
    if (this.#stopped) return;
    this.#failures = problem === undefined ? 0 : this.#failures + 1;
    if (this.#failures === 1) return this.#schedule(CONFIRM_MS);
    this.#schedule((this.#options.check.interval_seconds ?? DEFAULT_INTERVAL_SECONDS) * 1000);
    if (this.hasOutcome && problem === this.problem) return;
    this.hasOutcome = true;
    this.problem = problem;
    this.#options.onChange(problem);
  }
}

interface HealthChecksDeps {
  servers: ServerList;
  catalog: { snapshot(): { tools: readonly Tool[] } };
  store: Pick<Store, "instances">;
  secrets: Secrets;
  egress: Pick<Egress, "fetch">;
  network: Network;
  log: Log;
}

/** The keys under which the store keeps outcomes. */
export const checkKey = ({ url }: HealthCheck) => `check:${fingerprintText(url)}`;
export const instanceKey = ({ key }: Instance) => `instance:${key}`;
const probeKey = (server: string, { url }: HealthCheck) => `${url} ${server}`;

export const serverHealthCheck = ({ endpoint }: ServerConfig) =>
  "healthCheck" in endpoint ? endpoint.healthCheck : undefined;

/** Whether the operator wrote a tool's check. Stored metadata came through the API, even for a configured server. */
const isSetByOperator = ({ origin, toolOverrides }: ServerConfig, { url }: HealthCheck) =>
  origin === "library" ||
  (origin === "config" && [...toolOverrides.values()].some(({ health_check }) => health_check?.url === url));

/** Checks of one server that have the same URL share a probe. */
export class HealthChecks {
  #probes = new Map<string, Probe>();
  readonly #checkedServers = incrementalFilter(
    (server: ServerConfig) => serverHealthCheck(server) || poolInstances(server).length > 0,
  );
  readonly #checkedTools = incrementalFilter(
    ({ status, metadata }: Tool) => status === "active" && metadata.health_check,
  );
  #stored: Promise<unknown> = Promise.resolve();
  #onChange: ((server: string) => void) | undefined;
  readonly #deps: HealthChecksDeps;

  constructor(deps: HealthChecksDeps) {
    this.#deps = deps;
  }

  start(onChange: (server: string) => void): void {
    this.#onChange = onChange;
    this.reconcile();
  }

  /** Starts and stops probes, after a change to the catalog or the servers. */
  reconcile(): void {
    if (!this.#onChange) return;
    const before = this.#probes;
    this.#probes = new Map();
    for (const [key, options] of this.#wanted()) {
      const probe = before.get(key)?.follow(options) ?? new Probe(options);
      before.delete(key);
      this.#probes.set(key, probe);
    }
    for (const probe of before.values()) probe.stop();
  }

  /** Every check, to be made once by a process that doesn't poll. `ask` gives the problem, if there is one. */
  onDemand(): { server: string; ask(): Promise<string | undefined> }[] {
    return [...this.#wanted().values()].map(({ server, ...options }) => ({ server, ask: () => checkOnce(options) }));
  }

  /** Why the check fails, if it is known to. */
  problem(server: Pick<ServerConfig, "name">, check: HealthCheck | undefined): string | undefined {
    return this.probe(server, check)?.problem;
  }

  /** Undefined until this process has an outcome. */
  probe({ name }: Pick<ServerConfig, "name">, check: HealthCheck | undefined): Probe | undefined {
    const probe = check && this.#probes.get(probeKey(name, check));
    return probe?.hasOutcome ? probe : undefined;
  }

  /** Stores what calls have shown of an instance's health, for `status` in other processes. */
  noteInstance(server: ServerConfig, instance: Instance, problem: string | undefined): void {
    if (problem !== undefined) this.#deps.log.warn(`Instance ${instance.id}: ${problem}`);
    this.#save(server, instanceKey(instance), problem);
  }

  async close(): Promise<void> {
    this.#onChange = undefined;
    for (const probe of this.#probes.values()) probe.stop();
    await this.#stored;
  }

  #save(server: ServerConfig, key: string, problem: string | undefined): void {
    const { servers, store } = this.#deps;
    // A report would bring back the row of a server that was removed.
    const report = () => (servers.get(server.name) ? store.instances.report(server, key, problem) : undefined);
    this.#stored = this.#stored.then(report).catch(() => {});
  }

  #wanted(): Map<string, ProbeOptions & { server: string }> {
    const { servers, catalog, egress, network, secrets, log } = this.#deps;
    const wanted = new Map<string, ProbeOptions & { server: string }>();
    const want = (server: ServerConfig, check: HealthCheck | undefined, isUntrusted: boolean, endpoint: object) => {
      if (!check || wanted.has(probeKey(server.name, check))) return;
      const { tls } = endpoint as { tls?: TlsConfig };
      wanted.set(probeKey(server.name, check), {
        server: server.name,
        check,
        fetch: isUntrusted ? egress.fetch : network.fetchWithTls(tls, secrets),
        onChange: (problem) => {
          if (problem !== undefined) log.warn(`Server "${server.name}": ${problem}`);
          this.#save(server, checkKey(check), problem);
          this.#onChange?.(server.name);
        },
      });
    };
    for (const server of this.#checkedServers(servers.all())) {
      const isUntrusted = server.origin === "api";
      want(server, serverHealthCheck(server), isUntrusted, server.endpoint);
      for (const { endpoint } of poolInstances(server)) want(server, endpoint.healthCheck, isUntrusted, endpoint);
    }
    for (const { server: name, metadata } of this.#checkedTools(catalog.snapshot().tools)) {
      const [server, check] = [servers.get(name), metadata.health_check];
      if (server && check) want(server, check, !isSetByOperator(server, check), server.endpoint);
    }
    return wanted;
  }
}
