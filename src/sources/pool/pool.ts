/** The source for a server with several instances. It picks an instance for each call, and fails over to another. */

import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { ServerConfig } from "../../config/config.js";
import { type Instance, poolInstances } from "../../config/source-kinds.js";
import { type Caller, callerKey } from "../../domain/caller.js";
import { type InvokeOptions, type RoutingConstraints, servingTenant } from "../../domain/invocation.js";
import type { Listing, RawListing } from "../../domain/listing.js";
import type { ToolResult } from "../../domain/result.js";
import type { Tool } from "../../domain/tool.js";
import { unlessCancelled } from "../../lib/async.js";
import { asGatewayError, type GatewayError } from "../../lib/errors.js";
import { fingerprintJson } from "../../lib/json/fingerprint.js";
import type { JsonObject } from "../../lib/json/values.js";
import { notSent, TransportError } from "../failures.js";
import { type CallRules, callRules, requestRules } from "../guards/call-guard.js";
import type { Load } from "../guards/call-queue.js";
import { emptyPoolMessage } from "../health/server-health.js";
import type { ListingHandle, Source } from "../source.js";
import { nextInRotation, shortlist, takeTurn } from "./balance.js";
import { matchingInstances, noInstanceError } from "./constraints.js";
import { withFailover } from "./failover.js";
import { mergeListings } from "./listings.js";
import { createPoolListingHandle, type PoolDeps, PoolMember } from "./member.js";

export class Pool implements Source {
  readonly restartAt = undefined;
  #byKey: Map<string, PoolMember>;
  readonly #leaving = new Set<PoolMember>();
  readonly #handlesByTenant = new Map<string | undefined, ListingHandle>();
  readonly #poolHandle: ListingHandle;
  #storedFingerprints: { listing: Listing; byKey: Map<string, ReadonlySet<string>> } | undefined;
  #membersChanged = false;
  /** A one-shot command would always take the rotation's first turn, so it picks an instance at random, by weight. */
  readonly #randomKey: string | undefined;
  #problem: string | undefined;
  #server: ServerConfig;
  readonly #deps: PoolDeps;

  constructor(server: ServerConfig, deps: PoolDeps) {
    this.#server = server;
    this.#deps = deps;
    this.#randomKey = deps.oneShot ? randomUUID() : undefined;
    this.#poolHandle = this.#createHandle(() => this.members, false);
    this.#byKey = new Map(poolInstances(server).map((instance) => [instance.key, this.#openMember(instance)]));
  }

  get members(): PoolMember[] {
    return [...this.#byKey.values()];
  }

  /** Registered instances come and go, and every node sees the same ones, so a registered pool's name is enough. */
  get endpointKey(): string {
    const { origin, name } = this.#server;
    return fingerprintJson(["pool", origin, name, ...(origin === "config" ? this.#byKey.keys() : [])]);
  }

  get load(): Load {
    const total = (kind: keyof Load) => this.members.reduce((sum, { source }) => sum + source.load[kind], 0);
    return { running: total("running"), waiting: total("waiting") };
  }

  get connected(): boolean {
    return this.#poolHandle.connected;
  }

  get wantsListing(): boolean {
    const isNew = (member: PoolMember) => member.isStale && this.#listedFingerprints(member) === undefined;
    return (
      !this.#server.hasRegisteredTools &&
      (this.#membersChanged || this.members.some((member) => member.hasUnmergedListing || isNew(member)))
    );
  }

  /** Instances that stay keep their connections, and those that have left finish their calls. */
  update(server: ServerConfig): void {
    const before = this.#byKey;
    this.#server = server;
    this.#byKey = new Map(
      poolInstances(server).map((instance) => {
        const old = before.get(instance.key);
        if (!old || !isDeepStrictEqual(old.instance.endpoint, instance.endpoint))
          return [instance.key, this.#openMember(instance)];
        old.update(server, instance);
        return [instance.key, old];
      }),
    );
    const gone = [...before].flatMap(([key, member]) => (this.#byKey.get(key) === member ? [] : member));
    for (const member of gone) this.#drain(member);
    this.#membersChanged ||= gone.length > 0 || this.#byKey.size !== before.size;
    this.#reportHealth();
  }

  listingHandle(caller?: Caller): ListingHandle {
    if (!caller) return this.#poolHandle;
    const tenant = poolInstances(this.#server).some((one) => one.tenant === caller.tenant) ? caller.tenant : undefined;
    const handle = this.#handlesByTenant.get(tenant) ?? this.#createHandle(() => this.#serving(tenant), true);
    this.#handlesByTenant.set(tenant, handle);
    return handle;
  }

  /** Those of the definitions that a suitable instance lists, in the order given. Throws if there is none. */
  offered(
    caller: Caller,
    definitions: readonly Tool[],
    routing: RoutingConstraints = {},
  ): Map<Tool, { isUp: boolean }> {
    const suitable = this.#suitable(caller, definitions, routing);
    const isUp = (member: PoolMember) => member.state !== "down" && this.#failedCheck(member) === undefined;
    return new Map(
      definitions.flatMap((tool) => {
        const having = suitable.filter((member) => this.#lists(member, tool));
        return having.length > 0 ? [[tool, { isUp: having.some(isUp) }] as const] : [];
      }),
    );
  }

  /** The instance that would take a call now. Throws if there is none, naming the constraint that left none. */
  nextInstance(caller: Caller, definitions: readonly Tool[], routing: RoutingConstraints = {}): string {
    return nextInRotation(this.#best(this.#eligible(caller, definitions, routing), caller, routing)).instance.id;
  }

  invoke(caller: Caller, tool: Tool, args: JsonObject, options: InvokeOptions): Promise<ToolResult> {
    const definitions = [tool, ...(options.alternatives ?? [])];
    const eligible = () => this.#eligible(caller, definitions, options.routing ?? {});
    const repeatable = definitions.every((one) => callRules(this.#server, one).repeatable);
    const rules = { ...callRules(this.#server, tool, options), repeatable };
    return this.#send(caller, rules, options, eligible, async (member) => {
      if (!this.#server.hasRegisteredTools && !member.listed) await this.#listBeforeCall(member, options.signal);
      const own = definitions.find((one) => this.#lists(member, one));
      if (!own) throw this.#definitionGone(tool);
      options.onDefinition?.(own);
      return member.run((source) => source.invoke(caller, own, args, options));
    });
  }

  request(caller: Caller, method: string, params: JsonObject, options: InvokeOptions): Promise<JsonObject> {
    return this.#read(caller, method, options, (source) => source.request(caller, method, params, options));
  }

  subscribe(caller: Caller, uri: string, onUpdate: (uri: string) => void): Promise<() => void> {
    return this.#read(caller, "resources/subscribe", {}, (source) => source.subscribe(caller, uri, onUpdate));
  }

  async release(caller: Caller): Promise<void> {
    await Promise.all(this.members.map(({ source }) => source.release(caller)));
  }

  async reset(): Promise<void> {
    await Promise.all(this.members.map((member) => member.reset()));
  }

  async close(graceMs?: number): Promise<void> {
    await Promise.all([...this.members, ...this.#leaving].map((member) => member.close(graceMs)));
  }

  #openMember(instance: Instance): PoolMember {
    return new PoolMember(this.#server, instance, this.#deps, ({ state, instance, problem }) => {
      if (state !== "unknown") this.#deps.checks.noteInstance(this.#server, instance, problem);
      this.#reportHealth();
    });
  }

  #drain(member: PoolMember): void {
    this.#leaving.add(member);
    void member
      .retire()
      .catch(() => {})
      .then(() => this.#leaving.delete(member));
  }

  /** The message names no instance, since every tenant sees it. */
  #reportHealth(): void {
    const isDown = this.members.every(({ state }) => state === "down") && this.#byKey.size > 0;
    const problem = isDown ? `Every instance of server "${this.#server.name}" is down.` : undefined;
    if (problem !== this.#problem || this.members.some(({ state }) => state === "up"))
      this.#deps.listener.healthChanged(problem);
    this.#problem = problem;
  }

  #createHandle(members: () => readonly PoolMember[], forCalls: boolean): ListingHandle {
    return createPoolListingHandle({
      members: this.#server.hasRegisteredTools ? () => [] : members,
      forCalls,
      isBehind: () => this.#membersChanged && !this.#server.hasRegisteredTools,
      merge: () => this.#merge(),
      onLateListing: this.#deps.listener.offerChanged,
      waitsForAll: this.#deps.oneShot,
    });
  }

  #merge(): RawListing {
    const { members } = this;
    const listed = members.flatMap(({ instance, listing }) => (listing ? { instance, listing } : []));
    const last = this.#deps.catalog.listing(this.#server.name);
    const problem = members.find((member) => member.problem)?.problem;
    if (problem && listed.length === 0 && !last) throw notSent("upstream_unavailable", problem);
    for (const member of members) member.hasUnmergedListing = false;
    this.#membersChanged = false;
    return mergeListings(this.#server, listed, last);
  }

  #serving(tenant: string | undefined): PoolMember[] {
    return servingTenant(poolInstances(this.#server), tenant).flatMap(({ key }) => this.#byKey.get(key) ?? []);
  }

  #listedFingerprints({ fingerprints, instance }: PoolMember): ReadonlySet<string> | undefined {
    const listing = fingerprints ? undefined : this.#deps.catalog.listing(this.#server.name);
    if (!listing) return fingerprints;
    if (this.#storedFingerprints?.listing !== listing) {
      const pairs = (listing.byInstance ?? []).flatMap((one) => {
        const listed = new Set(one.fingerprints);
        return one.instances.map(({ key }) => [key, listed] as const);
      });
      this.#storedFingerprints = { listing, byKey: new Map(pairs) };
    }
    return this.#storedFingerprints.byKey.get(instance.key);
  }

  /** Every instance has the registered tools. One that was never listed may have any, and is listed before the call. */
  #lists(member: PoolMember, { fingerprint }: Tool): boolean {
    return this.#server.hasRegisteredTools || this.#listedFingerprints(member)?.has(fingerprint) !== false;
  }

  #definitionGone({ id }: Tool): GatewayError {
    const message = `No instance now lists ${id} as it was checked.`;
    return noInstanceError("definition", message, "Search for the tool again.");
  }

  /** Applies each constraint but health. With no definitions, it is for a prompt or a resource. */
  #suitable(caller: Caller, definitions: readonly Tool[], routing: RoutingConstraints): readonly PoolMember[] {
    const server = this.#server;
    if (this.#byKey.size === 0) {
      const hint = "Try again when one has been added or has registered.";
      throw noInstanceError("instances", emptyPoolMessage(server), hint);
    }
    let members = this.#serving(caller.tenant);
    if (members.length === 0) {
      const message = `Server "${server.name}" has no instance for the tenant ${JSON.stringify(caller.tenant)}.`;
      throw noInstanceError("tenant", message, "Ask its operator to add one.");
    }
    const [tool] = definitions;
    if (!tool) return members;
    members = members.filter((member) => definitions.some((one) => this.#lists(member, one)));
    if (members.length === 0) throw this.#definitionGone(tool);
    const instances = members.map(({ instance }) => instance);
    const matching = new Set(matchingInstances(instances, tool, routing));
    return members.filter(({ instance }) => matching.has(instance));
  }

  #failedCheck({ instance }: PoolMember): string | undefined {
    return this.#deps.checks.problem(this.#server, instance.endpoint.healthCheck);
  }

  #eligible(caller: Caller, definitions: readonly Tool[], routing: RoutingConstraints): readonly PoolMember[] {
    const members = this.#suitable(caller, definitions, routing);
    const problems = members.map((member) => this.#failedCheck(member));
    const healthy = members.filter((_, at) => problems[at] === undefined);
    if (healthy.length > 0) return healthy;
    const message = `Every instance of server "${this.#server.name}" that could take the call is down. ${problems[0]}`;
    throw noInstanceError("health", message, "The call was not sent. Try again when a check has passed.");
  }

  #best(members: readonly PoolMember[], caller: Caller, routing: RoutingConstraints = {}): PoolMember[] {
    const stickyKey = this.#server.connection === "per_caller" ? callerKey(caller) : this.#randomKey;
    return shortlist(members, { region: routing.region ?? this.#deps.config.region, stickyKey });
  }

  /** If the listing fails, the call was not sent, and so can go to another instance. */
  async #listBeforeCall(member: PoolMember, signal: AbortSignal | undefined): Promise<void> {
    member.source.listingHandle().assertAvailable();
    await unlessCancelled(member.list(), signal).catch((cause: unknown) => {
      const { code, message } = asGatewayError(cause);
      const error = notSent(code, message);
      throw cause instanceof TransportError ? new TransportError(cause.kind, error) : error;
    });
    this.#deps.listener.offerChanged();
  }

  #read<T>(caller: Caller, subject: string, options: InvokeOptions, work: (source: Source) => Promise<T>) {
    const eligible = () => this.#eligible(caller, [], {});
    return this.#send(caller, requestRules(this.#server, subject), options, eligible, (member) => member.run(work));
  }

  #send<T>(
    caller: Caller,
    rules: CallRules,
    { signal, routing, onInstance }: InvokeOptions,
    eligible: () => readonly PoolMember[],
    attempt: (member: PoolMember) => Promise<T>,
  ): Promise<T> {
    const choose = (members: readonly PoolMember[]) => {
      const member = takeTurn(this.#best(members, caller, routing));
      onInstance?.(member.instance.id);
      return member;
    };
    return withFailover({ rules, signal, eligible, choose, attempt });
  }
}
