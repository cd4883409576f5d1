import type { Credential } from "../../access/credentials/credential.js";
import { type Keyring, MAX_ACCOUNTS } from "../../access/credentials/keyring.js";
import { ExchangedCredential } from "../../access/oauth/issued-token.js";
import type { ServerConfig } from "../../config/config.js";
import type { McpEndpoint } from "../../config/endpoints.js";
import { LISTING_ACCOUNT, SHARED_ACCOUNT } from "../../domain/accounts.js";
import { type Caller, callerKey } from "../../domain/caller.js";
import type { RawListing } from "../../domain/listing.js";
import { notSent } from "../failures.js";
import { CallGuard, stoppedError } from "../guards/call-guard.js";
import type { CallQueue } from "../guards/call-queue.js";
import type { ListingHandle, SourceListener } from "../source.js";
import { AccountsListingHandle, type ListingsByAccount } from "./account-listings.js";
import { type LostState, RECONFIGURED } from "./lost-state.js";
import { ManagedConnection, type ManagedConnectionDeps, ownerKey } from "./managed-connection.js";
import { RestartPolicy } from "./restart-policy.js";
import type { StdioClientView } from "./stdio-client.js";

/** Who sits where at one server. */
export interface Accounts {
  readonly all: Account[];
  readonly restartAt: number | undefined;
  of(caller: Caller): Account;
  listingHandle(caller?: Caller): ListingHandle;
  /** After a login or logout: what was opened under the old identity ends, and the server is listed again. */
  changed(account: string): void;
  close(cause: string): Promise<void>;
}

/** Everyone uses one account, so its health is the server's. */
export function sharedAccount(deps: AccountDeps): Accounts {
  const seat = new Account(deps, deps.keyring?.forAccount(SHARED_ACCOUNT), (problem) =>
    deps.listener.healthChanged(problem),
  );
  return {
    all: [seat],
    get restartAt() {
      return seat.connected ? undefined : seat.vitals.restartAt;
    },
    of: () => seat,
    listingHandle: (caller) => (caller ? seat.connections.of(caller) : seat.connections.any),
    changed(account) {
      if (account !== SHARED_ACCOUNT) return;
      void seat.reset();
      seat.vitals.wake();
    },
    close: (cause) => seat.connections.close(cause),
  };
}

/** What an exchanged token may list varies with each JWT of one account, so the gateway's own client lists for it. */
const isListed = (credential: Credential | undefined): credential is Credential =>
  credential !== undefined && !(credential instanceof ExchangedCredential);

/** A seat for each tenant or caller. */
export class SeparateAccounts implements Accounts {
  /** Least recently used first. */
  private readonly seats = new Map<Credential | undefined, Account>();
  private readonly failing = new Set<Account>();
  private readonly lister: AccountsListingHandle;
  private leaving: Promise<unknown> | undefined;
  private closed = false;

  constructor(
    private readonly deps: AccountDeps,
    private readonly keyring: Keyring,
  ) {
    this.lister = new AccountsListingHandle({
      keyring,
      offers: deps.offers,
      seated: () =>
        new Map(
          this.all.flatMap(({ credential, connections: links }) =>
            isListed(credential) ? [[credential.account, links]] : [],
          ),
        ),
      linksOf: (account) => this.seat(keyring.forAccount(account)).connections,
    });
  }

  get all(): Account[] {
    return [...this.seats.values()];
  }

  get restartAt(): number | undefined {
    return this.lister.wanted ? 0 : undefined;
  }

  of(caller: Caller): Account {
    return this.seat(this.keyring.forCaller(caller));
  }

  listingHandle(caller?: Caller): ListingHandle {
    // Whoever can have no account is refused here, before anyone is asked to confirm their call.
    const credential = caller && this.keyring.forCaller(caller);
    return caller && isListed(credential) ? this.seat(credential).connections.of(caller) : this.lister;
  }

  changed(account: string): void {
    for (const seat of this.all.filter(({ credential }) => credential?.account === account)) {
      seat.credential?.forget?.();
      void seat.reset();
    }
    this.lister.want(account);
  }

  async close(cause: string): Promise<void> {
    this.closed = true;
    await Promise.all([...this.all.map((seat) => seat.connections.close(cause)), this.leaving]);
  }

  private seat(credential: Credential | undefined): Account {
    if (this.closed) throw stoppedError(this.deps.server.name);
    if (!this.seats.has(credential) && this.seats.size >= MAX_ACCOUNTS) this.makeRoom();
    const seat: Account =
      this.seats.get(credential) ??
      new Account(this.deps, credential, (problem, ofCredential) => ofCredential || this.report(seat, problem));
    this.seats.delete(credential);
    this.seats.set(credential, seat);
    return seat;
  }

  /** A program that dies may have died of its account's token, so the server is down only when it does so for all. */
  private report(seat: Account, problem: string | undefined): void {
    const { endpoint, listener } = this.deps;
    if (problem === undefined) this.failing.delete(seat);
    else this.failing.add(seat);
    const needed = endpoint.kind === "stdio" ? (endpoint.auth?.accounts.size ?? 0) : 0;
    if (problem === undefined || this.failing.size >= needed) listener.healthChanged(problem);
  }

  private makeRoom(): void {
    const unused = this.all.filter(({ connections: links }) => links.all.every((link) => !link.inUse));
    const idle = unused.find(({ connections: links }) => links.all.every((link) => !link.holdsState)) ?? unused[0];
    if (!idle)
      throw notSent("busy", `Server "${this.deps.server.name}" is busy: ${MAX_ACCOUNTS} accounts are using it.`);
    this.seats.delete(idle.credential);
    this.failing.delete(idle);
    this.leaving = Promise.allSettled([
      this.leaving,
      idle.connections.close("was disconnected to make room for another account"),
    ]).then(() => {});
  }
}

/** One account's links to a server: one for each principal or caller, unless they may share. */
export class ConnectionSet {
  /** With a link for each owner, this one only lists. The next new owner takes it over, and so finds it started. */
  private spare: ManagedConnection;
  private readonly byOwner = new Map<string, ManagedConnection>();
  private readonly leaving = new Set<Promise<void>>();
  private closed = false;

  constructor(private readonly deps: ManagedConnectionDeps) {
    this.spare = new ManagedConnection(deps);
  }

  get all(): ManagedConnection[] {
    return [this.spare, ...this.byOwner.values()];
  }

  /** The link that is best to list over: one whose listing is in doubt or the oldest, or else the latest owner's. */
  get any(): ManagedConnection {
    const connected = this.all.filter((link) => link.connected).sort((a, b) => a.listedAt - b.listedAt);
    return connected.find((link) => !link.isCurrent) ?? connected[0] ?? this.latest ?? this.spare;
  }

  /** A link whose listing can show no caller's state. */
  get unused(): ManagedConnection {
    const unused = this.all.filter((link) => link.privateTo === undefined);
    return unused.find((link) => link.connected) ?? this.spare;
  }

  of(caller: Caller): ManagedConnection {
    const { server } = this.deps;
    if (this.closed) return this.spare;
    const owner = ownerKey(server, caller);
    const own = this.byOwner.get(owner);
    if (own) return own;
    // A reload may have changed who shares a connection.
    const key = callerKey(caller);
    if (this.all.some((link) => link.release(key))) this.deps.lostState.add(server.name, key, RECONFIGURED);
    const stateless = server.connection === "per_principal" && this.all.find((link) => link.stateless);
    return stateless || this.assign(owner);
  }

  async release(caller: Caller): Promise<void> {
    const key = callerKey(caller);
    for (const link of this.byOwner.values()) link.release(key);
    // Only a link that is for this caller alone has this key.
    await this.remove(key, "was disconnected");
  }

  async close(cause: string): Promise<void> {
    this.closed = true;
    await Promise.all([...this.all.map((link) => link.close(cause)), ...this.leaving]);
  }

  private get latest(): ManagedConnection | undefined {
    return [...this.byOwner.values()].sort((a, b) => b.usedAt - a.usedAt)[0];
  }

  private assign(owner: string): ManagedConnection {
    if (this.byOwner.size >= this.deps.server.maxConnections) this.makeRoom();
    const link = this.spare;
    this.spare = new ManagedConnection(this.deps);
    link.owner = owner;
    link.usedAt = Date.now();
    this.byOwner.set(owner, link);
    return link;
  }

  /** A caller without a session never says that it has gone, so one that has long been idle gives way. */
  private makeRoom(): void {
    const { name, idleTimeoutMs, maxConnections } = this.deps.server;
    const longIdle = ({ usedAt }: ManagedConnection) => idleTimeoutMs > 0 && Date.now() - usedAt > idleTimeoutMs;
    const [oldest] = [...this.byOwner]
      .filter(([, link]) => !link.inUse && (!link.holdsState || longIdle(link)))
      .sort(([, a], [, b]) => Number(a.holdsState) - Number(b.holdsState) || a.usedAt - b.usedAt);
    if (!oldest) {
      throw notSent(
        "busy",
        `Server "${name}" is busy: ${maxConnections} callers each have a connection, which is its "max_connections".`,
        'The call was not sent. Try again when another caller has left. Its operator can raise "max_connections", or ' +
          'set "connection": "shared" if the server keeps no state.',
      );
    }
    void this.remove(oldest[0], 'was disconnected to stay within its "max_connections"');
  }

  private async remove(owner: string, cause: string): Promise<void> {
    const closing = this.byOwner.get(owner)?.close(cause);
    if (!closing) return;
    this.byOwner.delete(owner);
    this.leaving.add(closing);
    await closing;
    this.leaving.delete(closing);
  }
}

export interface AccountDeps {
  server: ServerConfig;
  endpoint: McpEndpoint;
  listener: SourceListener;
  resident: StdioClientView;
  keyring: Keyring | undefined;
  /** The limits on calls are the server's, whoever makes them. */
  queue: CallQueue;
  offers: ListingsByAccount;
  lostState: LostState;
}

/** One account's place at a server: its connections, and its own record of failures. */
export class Account {
  readonly vitals: RestartPolicy;
  readonly guard: CallGuard;
  readonly connections: ConnectionSet;

  constructor(
    private readonly deps: AccountDeps,
    readonly credential: Credential | undefined,
    report: (problem: string | undefined, ofCredential?: boolean) => void,
  ) {
    const { server, endpoint, queue } = deps;
    this.vitals = new RestartPolicy(server, report);
    this.guard = new CallGuard(server, queue, (problem) => {
      report(problem);
      // A process that answers nothing may be hung, and then only a new one will do.
      if (problem !== undefined && endpoint.kind === "stdio")
        for (const link of this.connections.all)
          if (!link.inUse && (link.stalled || !link.holdsState)) void link.disconnect("stopped answering");
    });
    const onListed = (offer: RawListing, privateTo: string | undefined) => this.listed(offer, privateTo);
    this.connections = new ConnectionSet({
      ...deps,
      credential,
      vitals: this.vitals,
      breakers: this.guard.breakers,
      onListed,
    });
  }

  get connected(): boolean {
    return this.connections.all.some((link) => link.connected);
  }

  async reset(): Promise<void> {
    this.vitals.reset();
    this.guard.breakers.reset();
    await Promise.all(this.connections.all.map((link) => link.disconnect("was restarted")));
  }

  /** Files a listing under the account that may see it. */
  private async listed(offer: RawListing, privateTo: string | undefined): Promise<RawListing> {
    const { offers, endpoint } = this.deps;
    const account = this.credential?.account ?? SHARED_ACCOUNT;
    const own = account === SHARED_ACCOUNT ? LISTING_ACCOUNT : account;
    if (privateTo === undefined || privateTo === own) {
      if (account !== SHARED_ACCOUNT) return offers.put(account, offer);
      return offers.putCommon(offer, (one) => this.connections.all.some((link) => link.privateTo === one));
    }
    const whole = offers.put(privateTo, offer, own);
    // The change may be for everyone, as after an upgrade. A new session shows that, and costs less than a process.
    if (endpoint.kind === "stdio" || !offers.accounts.includes(privateTo)) return whole;
    await this.connections.unused.list().catch(() => {});
    return offers.put(privateTo, offer, own);
  }
}
