import { type Credential, CredentialError } from "../../access/credentials/credential.js";
import type { Keyring } from "../../access/credentials/keyring.js";
import type { ServerConfig } from "../../config/config.js";
import type { McpEndpoint } from "../../config/endpoints.js";
import { accountId } from "../../domain/accounts.js";
import { type Caller, callerKey } from "../../domain/caller.js";
import type { ProtocolEra, RawListing } from "../../domain/listing.js";
import { unlessCancelled } from "../../lib/async.js";
import { messageOf } from "../../lib/errors.js";
import { neverRan, notSent, TransportError } from "../failures.js";
import { type Attempt, stoppedError } from "../guards/call-guard.js";
import { cancelledUnsent } from "../guards/call-queue.js";
import type { CircuitBreakers } from "../guards/circuit-breakers.js";
import type { ListingHandle, SourceListener } from "../source.js";
import type { Connection } from "./connection.js";
import type { LostState } from "./lost-state.js";
import type { RestartPolicy } from "./restart-policy.js";
import type { StdioClientView } from "./stdio-client.js";

export type UpdateListener = (uri: string) => void;

/** Who wants to hear of changes to which resources. It outlives any one connection. */
export class Subscribers {
  private readonly byUri = new Map<string, Set<UpdateListener>>();

  get uris(): string[] {
    return [...this.byUri.keys()];
  }

  add(uri: string, listener: UpdateListener): void {
    this.byUri.set(uri, (this.byUri.get(uri) ?? new Set<UpdateListener>()).add(listener));
  }

  remove(uri: string, listener: UpdateListener): void {
    const listeners = this.byUri.get(uri);
    if (listeners?.delete(listener) && listeners.size === 0) this.byUri.delete(uri);
  }

  /** An update may name a part of the resource that was subscribed to. */
  tell(updated: string): void {
    for (const [uri, listeners] of this.byUri) {
      const isWithin = updated.startsWith(uri) && (uri.endsWith("/") || /^($|[/?#])/.test(updated.slice(uri.length)));
      if (isWithin) for (const listener of listeners) listener(updated);
    }
  }
}

/** Keeps a server that ends each connection at once from being reconnected in a tight loop. */
const RECONNECT_GAP_MS = 1_000;
/** An HTTP caller may never say that it has gone. It counts as live for as long as a quiet session does. */
const HTTP_CALLER_LIVES_MS = 24 * 60 * 60_000;

/** What all the links of one account to one server have in common. */
export interface ManagedConnectionDeps {
  server: ServerConfig;
  endpoint: McpEndpoint;
  listener: SourceListener;
  resident: StdioClientView;
  keyring: Pick<Keyring, "fetch"> | undefined;
  credential: Credential | undefined;
  vitals: RestartPolicy;
  breakers: Pick<CircuitBreakers, "check">;
  lostState: LostState;
  /** Gives the offer of the whole server. `privateTo` is the one account that may be shown this listing, if any. */
  onListed(offer: RawListing, privateTo: string | undefined): RawListing | Promise<RawListing>;
  era?: ProtocolEra;
}

/** Callers with the same key share a connection. */
export function ownerKey({ connection }: ServerConfig, caller: Caller): string {
  if (connection === "shared") return "";
  return connection === "per_caller" ? callerKey(caller) : accountId("per_caller", caller);
}

type Work<T> = (connection: Connection) => Promise<T>;

/** One connection at a time to a server: made when it is used, made again when it is lost, and let go when idle. */
export class ManagedConnection implements ListingHandle {
  listed = false;
  isCurrent = false;
  listedAt = 0;
  /** Its latest call timed out. */
  stalled = false;
  usedAt = Date.now();
  /** An `ownerKey`. Anyone may use the link while its connection is stateless. */
  owner: string | undefined;
  /** The account of a remote caller who has used this connection. What it lists from then on may show their state. */
  privateTo: string | undefined;

  /** The callers who may have state in this connection, each with the time until which they count as live. */
  private readonly holders = new Map<string, number>();
  private connection: Connection | undefined;
  private opening: { done: Promise<Connection>; abort: AbortController } | undefined;
  private stopping: Promise<unknown> | undefined;
  private triedAt = 0;
  private changesHeard = 0;
  private users = 0;
  private readonly subscribers = new Subscribers();
  /** The idle timer while connected, and otherwise the one that reconnects for subscribers. */
  private timer: NodeJS.Timeout | undefined;
  private closed = false;

  constructor(private readonly deps: ManagedConnectionDeps) {}

  get connected(): boolean {
    return this.connection !== undefined;
  }

  get stateless(): boolean {
    return this.connection?.stateful === false;
  }

  /** A live caller may have state in this connection. */
  get holdsState(): boolean {
    return [...this.holders.values()].some((until) => until > Date.now());
  }

  get inUse(): boolean {
    return this.users > 0 || this.subscribers.uris.length > 0;
  }

  assertAvailable(): void {
    this.deps.breakers.check();
    if (!this.connection && !this.opening) this.deps.vitals.check();
  }

  list(knownEra?: ProtocolEra): Promise<RawListing> {
    this.deps.era ??= knownEra;
    return this.use(async (connection) => {
      const heardBefore = this.changesHeard;
      const before = this.privateTo;
      const offer = await connection.list();
      this.deps.era = offer.era;
      if (connection === this.connection) {
        this.listed = true;
        this.listedAt = Date.now();
        this.isCurrent = this.changesHeard === heardBefore;
      }
      return this.deps.onListed(offer, before ?? this.privateTo);
    });
  }

  /** The attempts at one call. Once it may have run, it stays on its connection: with that gone, the server may have exited. */
  attempts<T>(
    caller: Caller,
    work: (connection: Connection, timeoutMs: number) => Promise<T>,
    signal?: AbortSignal,
  ): Attempt<T> {
    let sentOver: Connection | undefined;
    return (timeoutMs, mayHaveRun) => {
      if (mayHaveRun && sentOver !== this.connection) return Promise.reject(stoppedError(this.deps.server.name));
      const send: Work<T> = (connection) => {
        sentOver = connection;
        return connection.stateful
          ? this.holding(caller, connection, () => work(connection, timeoutMs))
          : work(connection, timeoutMs);
      };
      return this.call(send, signal, !mayHaveRun);
    };
  }

  async subscribe(uri: string, onUpdate: UpdateListener): Promise<() => void> {
    const unsubscribe = () => {
      this.subscribers.remove(uri, onUpdate);
      this.connection?.watch(this.subscribers.uris).catch(() => {});
    };
    this.subscribers.add(uri, onUpdate);
    await this.call((connection) => connection.watch(this.subscribers.uris)).catch((error: unknown) => {
      unsubscribe();
      throw error;
    });
    return unsubscribe;
  }

  /** For a caller who will not use it again. Says whether they had state here. */
  release(caller: string): boolean {
    return this.holders.delete(caller);
  }

  /** Has every caller with state here told that it is gone. */
  loseState(cause: string): void {
    for (const caller of this.holders.keys()) this.deps.lostState.add(this.deps.server.name, caller, cause);
    this.holders.clear();
  }

  /** Resolves when the server has gone. The next use connects again. `cause` is told to callers who had state there. */
  async disconnect(cause: string): Promise<void> {
    const { connection, opening } = this;
    opening?.abort.abort();
    this.forget(cause);
    await this.noteStopping(connection?.close() ?? opening?.done);
  }

  close(cause: string): Promise<void> {
    this.closed = true;
    return this.disconnect(cause);
  }

  /** Work that may leave state in a connection. */
  private async holding<T>(caller: Caller, connection: Connection, work: () => Promise<T>): Promise<T> {
    const { server } = this.deps;
    // A server that had no sessions when this link was lent may have come back with them.
    if (this.owner !== ownerKey(server, caller))
      throw notSent("upstream_unavailable", `Server "${server.name}" now needs a connection for each caller.`);
    const remote = caller.surface === "http";
    if (remote && server.connection !== "shared") this.privateTo ??= accountId("per_caller", caller);
    try {
      return await work();
    } finally {
      const until = remote ? Date.now() + HTTP_CALLER_LIVES_MS : Number.POSITIVE_INFINITY;
      if (connection === this.connection) this.holders.set(callerKey(caller), until);
    }
  }

  /** Work for a caller. Listings don't count as use: they expire sooner than a server idles, and would keep it up. */
  private async call<T>(work: Work<T>, signal?: AbortSignal, mayReconnect = true): Promise<T> {
    const { vitals } = this.deps;
    if (!this.connection && !this.opening) vitals.check();
    try {
      this.usedAt = Date.now();
      const result = await this.use(work, signal, mayReconnect);
      this.stalled = false;
      vitals.answered();
      return result;
    } catch (error) {
      this.stalled = error instanceof TransportError && error.kind === "timeout";
      if (error instanceof CredentialError && this.connection) vitals.lockedOut(error.message);
      throw error;
    } finally {
      this.usedAt = Date.now();
      if (this.connection) this.timer?.refresh();
    }
  }

  private async use<T>(work: Work<T>, signal?: AbortSignal, mayReconnect = true): Promise<T> {
    const used = this.connection;
    this.users++;
    try {
      return await work(used ?? (await this.connect(signal)));
    } catch (error) {
      // A connection can die unnoticed, as when a server restarts and forgets its sessions. A new one may well work.
      if (!mayReconnect || !neverRan(error) || !used || this.connection === used) throw error;
      return await work(this.connection ?? (await this.connect(signal)));
    } finally {
      this.users--;
    }
  }

  /** Concurrent callers share one attempt. */
  private async connect(signal?: AbortSignal): Promise<Connection> {
    if (this.closed) throw stoppedError(this.deps.server.name);
    if (!this.opening) {
      const abort = new AbortController();
      this.opening = { abort, done: this.open(abort.signal) };
    }
    return unlessCancelled(this.opening.done, signal).catch((error: unknown) => {
      throw signal?.aborted ? cancelledUnsent() : error;
    });
  }

  private async open(abandoned: AbortSignal): Promise<Connection> {
    const { server, endpoint, listener, resident, keyring, credential, vitals } = this.deps;
    // The last process may hold a lock or a port. And a gateway that answers from its store never needs the SDK's client.
    const [, { Connection }] = await Promise.all([this.stopping, import("./connection.js")]);
    if (abandoned.aborted) throw stoppedError(server.name);
    this.triedAt = Date.now();
    const connection = await Connection.open({
      server,
      endpoint,
      resident,
      keyring,
      credential,
      knownEra: this.deps.era,
      closing: abandoned,
      onOutput: (text) => listener.output(text),
      onResourceUpdated: (uri) => this.subscribers.tell(uri),
      onOfferChanged: () => {
        this.changesHeard++;
        this.isCurrent = false;
        listener.offerChanged();
      },
      onEnded: (problem) => this.ended(problem),
    }).catch((error: unknown) => {
      if (abandoned.aborted) throw stoppedError(server.name);
      if (error instanceof CredentialError) vitals.lockedOut(error.message);
      else vitals.failedToStart(messageOf(error), Date.now() - this.triedAt);
      this.forget("failed to start");
      throw error;
    });
    if (abandoned.aborted) {
      await connection.close();
      throw stoppedError(server.name);
    }
    this.opening = undefined;
    this.connection = connection;
    if (this.subscribers.uris.length > 0) connection.watch(this.subscribers.uris).catch(() => {});
    const isKept = () => this.inUse || (server.keepsState && this.holdsState);
    const stopIfIdle = () => (isKept() ? this.timer?.refresh() : this.disconnect("was stopped for being idle"));
    clearTimeout(this.timer);
    this.timer = server.idleTimeoutMs > 0 ? setTimeout(stopIfIdle, server.idleTimeoutMs).unref() : undefined;
    vitals.started();
    return connection;
  }

  private ended(problem: string | undefined): void {
    const { server, vitals } = this.deps;
    const now = Date.now();
    const wanted = server.idleTimeoutMs === 0 || now - this.usedAt < server.idleTimeoutMs;
    if (problem !== undefined) vitals.lost(problem, now - this.triedAt, wanted);
    this.forget(this.deps.endpoint.kind === "stdio" ? "exited and needed a restart" : "lost its session");
  }

  private noteStopping(stop: Promise<unknown> | undefined): Promise<unknown> {
    this.stopping = Promise.allSettled([this.stopping, stop]).then(() => {});
    return this.stopping;
  }

  private forget(cause: string): void {
    this.connection = undefined;
    this.opening = undefined;
    this.listed = false;
    this.isCurrent = false;
    this.privateTo = undefined;
    this.stalled = false;
    this.loseState(cause);
    clearTimeout(this.timer);
    if (this.closed || this.subscribers.uris.length === 0) return;
    const at = Math.max(this.deps.vitals.restartAt ?? 0, this.triedAt + RECONNECT_GAP_MS);
    const reconnect = () => this.subscribers.uris.length > 0 && this.connect().catch(() => {});
    this.timer = setTimeout(reconnect, Math.max(0, at - Date.now())).unref();
  }
}
