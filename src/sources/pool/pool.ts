import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Config, ServerConfig } from "../../config/config.js";
import { type Instance, poolInstances } from "../../config/endpoints.js";
import { type Caller, callerKey } from "../../domain/caller.js";
import type { InvokeOptions } from "../../domain/invocation.js";
import type { Listing, RawListing } from "../../domain/listing.js";
import type { ToolResult } from "../../domain/result.js";
import { type RoutingConstraints, servingTenant } from "../../domain/routing.js";
import type { Tool } from "../../domain/tool.js";
import { unlessCancelled } from "../../lib/async.js";
import { asGatewayError, type GatewayError } from "../../lib/errors.js";
import { fingerprintJson } from "../../lib/json/fingerprint.js";
import type { JsonObject } from "../../lib/json/values.js";
import { notSent, TransportError } from "../failures.js";
import { type CallRules, callRules } from "../guards/call-guard.js";
import type { Load } from "../guards/call-queue.js";
import type { HealthChecks } from "../health/health-checks.js";
import { emptyPoolMessage } from "../health/server-health.js";
import type { ListingHandle, Source, SourceListener } from "../source.js";
import { nextInRotation, shortlist, takeTurn } from "./balance.js";
import { matchingInstances, noInstanceError } from "./constraints.js";
import { withFailover } from "./failover.js";
import { PoolListingHandle } from "./listing-handle.js";
import { mergeListings } from "./listings.js";
import { type MemberDeps, PoolMember } from "./member.js";

export interface PoolDeps extends Pick<MemberDeps, "open"> {
  config: Pick<Config, "region">;
  checks: Pick<HealthChecks, "problem" | "noteInstance">;
  lastListing(): Listing | undefined;
  oneShot: boolean;
}

/** Several instances of one server, each a source of its own. It follows the list in the server's entry. */
export class Pool implements Source {
  readonly restartAt = undefined;
  private byKey = new Map<string, PoolMember>();
  private instances: readonly Instance[] | undefined;
  private readonly leaving = new Set<PoolMember>();
  private readonly channels = new Map<string | undefined, ListingHandle>();
  private readonly whole: ListingHandle;
  private stored: { listing: Listing; byKey: Map<string, ReadonlySet<string>> } | undefined;
  private membersChanged = false;
  /** A command that runs once would always take the rotation's first turn, so it draws an instance by weight. */
  private readonly drawn: string | undefined;
  private problem: string | undefined;

  constructor(
    private server: ServerConfig,
    private readonly listener: SourceListener,
    private readonly deps: PoolDeps,
  ) {
    this.drawn = deps.oneShot ? randomUUID() : undefined;
    this.whole = this.channelOver(() => this.members, false);
    this.reconcile();
  }

  get members(): PoolMember[] {
    return [...this.byKey.values()];
  }

  /** Registered instances come and go, and every node sees the same ones, so there the name is key enough. */
  get endpointKey(): string {
    const { origin, name } = this.server;
    return fingerprintJson(["pool", origin, name, ...(origin === "config" ? this.byKey.keys() : [])]);
  }

  get load(): Load {
    const total = (kind: keyof Load) => this.members.reduce((sum, { source }) => sum + source.load[kind], 0);
    return { running: total("running"), waiting: total("waiting") };
  }

  get connected(): boolean {
    return this.whole.connected;
  }

  get wantsListing(): boolean {
    const isNew = (member: PoolMember) => member.isStale && this.fingerprintsOf(member) === undefined;
    return (
      !this.server.hasRegisteredTools &&
      (this.membersChanged || this.members.some((member) => member.hasUnmergedListing || isNew(member)))
    );
  }

  /** Takes up a new list of instances. Those that stay keep their connections, and those that left finish their calls. */
  reconcile(): void {
    const { endpoint } = this.server;
    if (endpoint.kind !== "pool" || endpoint.instances === this.instances) return;
    const before = this.byKey;
    const isFirst = this.instances === undefined;
    this.instances = endpoint.instances;
    this.byKey = new Map(
      endpoint.instances.map((instance) => {
        const old = before.get(instance.key);
        if (!old || !isDeepStrictEqual(old.instance.endpoint, instance.endpoint))
          return [instance.key, this.admit(instance)];
        old.instance = instance;
        return [instance.key, old];
      }),
    );
    const gone = [...before].flatMap(([key, member]) => (this.byKey.get(key) === member ? [] : member));
    for (const member of gone) this.drain(member);
    this.membersChanged ||= !isFirst && (gone.length > 0 || this.byKey.size !== before.size);
    if (!isFirst) this.reportHealth();
  }

  update(server: ServerConfig): void {
    this.server = server;
    this.reconcile();
  }

  listingHandle(caller?: Caller): ListingHandle {
    if (!caller) return this.whole;
    const tenant = poolInstances(this.server).some((one) => one.tenant === caller.tenant) ? caller.tenant : undefined;
    const channel = this.channels.get(tenant) ?? this.channelOver(() => this.serving(tenant), true);
    this.channels.set(tenant, channel);
    return channel;
  }

  /** The definitions that an instance which suits the call lists, in the order given. Throws if there is none. */
  offered(caller: Caller, definitions: readonly Tool[], wishes: RoutingConstraints = {}): Map<Tool, { isUp: boolean }> {
    const suitable = this.suitable(caller, definitions, wishes);
    const isUp = (member: PoolMember) => member.state !== "down" && this.failedCheck(member) === undefined;
    return new Map(
      definitions.flatMap((tool) => {
        const having = suitable.filter((member) => this.has(member, tool));
        return having.length > 0 ? [[tool, { isUp: having.some(isUp) }] as const] : [];
      }),
    );
  }

  /** The instance that would take a call now. Throws if there is none, naming the constraint that left none. */
  nextInstance(caller: Caller, definitions: readonly Tool[], wishes: RoutingConstraints = {}): string {
    return nextInRotation(this.best(this.eligible(caller, definitions, wishes), caller, wishes)).instance.id;
  }

  invoke(caller: Caller, tool: Tool, args: JsonObject, options: InvokeOptions): Promise<ToolResult> {
    const definitions = [tool, ...(options.alternatives ?? [])];
    const eligible = () => this.eligible(caller, definitions, options.routing ?? {});
    const repeatable = definitions.every((one) => callRules(one, this.server).repeatable);
    return this.send(caller, { ...callRules(tool, this.server), repeatable }, options, eligible, async (member) => {
      if (!this.server.hasRegisteredTools && !member.listed) await this.listBeforeCall(member, options.signal);
      const own = definitions.find((one) => this.has(member, one));
      if (!own) throw this.lacking(tool);
      options.onDefinition?.(own);
      return member.run((source) => source.invoke(caller, own, args, options));
    });
  }

  request(caller: Caller, method: string, params: JsonObject, options: InvokeOptions): Promise<JsonObject> {
    return this.read(caller, method, options, (source) => source.request(caller, method, params, options));
  }

  subscribe(caller: Caller, uri: string, onUpdate: (uri: string) => void): Promise<() => void> {
    return this.read(caller, "resources/subscribe", {}, (source) => source.subscribe(caller, uri, onUpdate));
  }

  async release(caller: Caller): Promise<void> {
    await Promise.all(this.members.map(({ source }) => source.release(caller)));
  }

  async reset(): Promise<void> {
    await Promise.all(this.members.map((member) => member.reset()));
  }

  async close(graceMs?: number): Promise<void> {
    await Promise.all([...this.members, ...this.leaving].map((member) => member.close(graceMs)));
  }

  private admit(instance: Instance): PoolMember {
    const { server, listener, deps } = this;
    return new PoolMember(instance, server, {
      ...listener,
      open: deps.open,
      onState: (member) => {
        if (member.state !== "unknown") deps.checks.noteInstance(server, member.instance, member.problem);
        this.reportHealth();
      },
    });
  }

  private drain(member: PoolMember): void {
    this.leaving.add(member);
    void member
      .retire()
      .catch(() => {})
      .then(() => this.leaving.delete(member));
  }

  /** It names no instance, since every tenant is told. */
  private reportHealth(): void {
    const isDown = this.members.every(({ state }) => state === "down") && this.byKey.size > 0;
    const problem = isDown ? `Every instance of server "${this.server.name}" is down.` : undefined;
    if (problem !== this.problem || this.members.some(({ state }) => state === "up"))
      this.listener.healthChanged(problem);
    this.problem = problem;
  }

  private channelOver(members: () => readonly PoolMember[], forCalls: boolean): ListingHandle {
    return new PoolListingHandle({
      members: this.server.hasRegisteredTools ? () => [] : members,
      forCalls,
      isBehind: () => this.membersChanged && !this.server.hasRegisteredTools,
      merge: () => this.merge(),
      onLate: this.listener.offerChanged,
      patient: this.deps.oneShot,
    });
  }

  private merge(): RawListing {
    const { members } = this;
    const heard = members.flatMap(({ instance, listing }) => (listing ? { instance, listing } : []));
    const last = this.deps.lastListing();
    const problem = members.find((member) => member.problem)?.problem;
    if (problem && heard.length === 0 && !last) throw notSent("upstream_unavailable", problem);
    for (const member of members) member.hasUnmergedListing = false;
    this.membersChanged = false;
    return mergeListings(this.server, heard, last);
  }

  private serving(tenant: string | undefined): PoolMember[] {
    return servingTenant(poolInstances(this.server), tenant).flatMap(({ key }) => this.byKey.get(key) ?? []);
  }

  private fingerprintsOf({ fingerprints, instance }: PoolMember): ReadonlySet<string> | undefined {
    const listing = fingerprints ? undefined : this.deps.lastListing();
    if (!listing) return fingerprints;
    if (this.stored?.listing !== listing) {
      const pairs = (listing.byInstance ?? []).flatMap((one) => {
        const listed = new Set(one.fingerprints);
        return one.instances.map(({ key }) => [key, listed] as const);
      });
      this.stored = { listing, byKey: new Map(pairs) };
    }
    return this.stored.byKey.get(instance.key);
  }

  /** Every instance has the tools that the registry holds. One that was never listed may have any, and is listed first. */
  private has(member: PoolMember, { fingerprint }: Tool): boolean {
    return this.server.hasRegisteredTools || this.fingerprintsOf(member)?.has(fingerprint) !== false;
  }

  private lacking({ id }: Tool): GatewayError {
    return noInstanceError(
      "definition",
      `No instance now lists ${id} as it was checked.`,
      "Search for the tool again.",
    );
  }

  /** Applies each constraint but health. With no definitions, it is for a prompt or a resource. */
  private suitable(caller: Caller, definitions: readonly Tool[], wishes: RoutingConstraints): readonly PoolMember[] {
    const { server } = this;
    if (this.byKey.size === 0) {
      throw noInstanceError(
        "instances",
        emptyPoolMessage(server),
        "Try again when one has been added or has registered.",
      );
    }
    let members = this.serving(caller.tenant);
    if (members.length === 0) {
      const message = `Server "${server.name}" has no instance for the tenant ${JSON.stringify(caller.tenant)}.`;
      throw noInstanceError("tenant", message, "Ask its operator to add one.");
    }
    const [tool] = definitions;
    if (tool) {
      members = members.filter((member) => definitions.some((one) => this.has(member, one)));
      if (members.length === 0) throw this.lacking(tool);
      const instances = members.map(({ instance }) => instance);
      const suited = new Set(matchingInstances(instances, tool, wishes));
      members = members.filter(({ instance }) => suited.has(instance));
    }
    return members;
  }

  private failedCheck({ instance }: PoolMember): string | undefined {
    return this.deps.checks.problem(this.server, instance.endpoint.healthCheck);
  }

  private eligible(caller: Caller, definitions: readonly Tool[], wishes: RoutingConstraints): readonly PoolMember[] {
    const members = this.suitable(caller, definitions, wishes);
    const problems = members.map((member) => this.failedCheck(member));
    const well = members.filter((_, at) => problems[at] === undefined);
    if (well.length > 0) return well;
    const message = `Every instance of server "${this.server.name}" that could take the call is down. ${problems[0]}`;
    throw noInstanceError("health", message, "The call was not sent. Try again when a check has passed.");
  }

  private best(members: readonly PoolMember[], caller: Caller, wishes: RoutingConstraints = {}): PoolMember[] {
    const stickyKey = this.server.connection === "per_caller" ? callerKey(caller) : this.drawn;
    return shortlist(members, { region: wishes.region ?? this.deps.config.region, stickyKey });
  }

  /** Whatever stops the listing, the call has not left. */
  private async listBeforeCall(member: PoolMember, signal: AbortSignal | undefined): Promise<void> {
    member.source.listingHandle().assertAvailable();
    await unlessCancelled(member.list(), signal).catch((cause: unknown) => {
      const { code, message } = asGatewayError(cause);
      throw cause instanceof TransportError
        ? new TransportError(cause.kind, notSent(code, message))
        : notSent(code, message);
    });
    this.listener.offerChanged();
  }

  private read<T>(caller: Caller, subject: string, options: InvokeOptions, work: (source: Source) => Promise<T>) {
    const { callTimeoutMs: timeoutMs, retries } = this.server;
    const eligible = () => this.eligible(caller, [], {});
    const terms = { subject, timeoutMs, retries, repeatable: true };
    return this.send(caller, terms, options, eligible, (member) => member.run(work));
  }

  private send<T>(
    caller: Caller,
    terms: CallRules,
    { signal, routing: wishes, onInstance }: InvokeOptions,
    eligible: () => readonly PoolMember[],
    attempt: (member: PoolMember) => Promise<T>,
  ): Promise<T> {
    const choose = (members: readonly PoolMember[]) => {
      const member = takeTurn(this.best(members, caller, wishes));
      onInstance?.(member.instance.id);
      return member;
    };
    return withFailover({ terms, signal, eligible, choose, attempt });
  }
}
