/** Picks a caller's account at an MCP server: the one that everyone shares, or their tenant's or their own. */
import pLimit from "p-limit";
import { type Credential, CredentialError, LoginNeeded } from "../../access/credentials/credential.js";
import { MAX_ACCOUNTS, takesLogin } from "../../access/credentials/keyring.js";
import { ExchangedCredential } from "../../access/oauth/issued-token.js";
import { SHARED_ACCOUNT } from "../../domain/accounts.js";
import type { Caller } from "../../domain/caller.js";
import type { ProtocolEra, RawListing } from "../../domain/listing.js";
import { notSent, stoppedError } from "../failures.js";
import type { ListingHandle, Source } from "../source.js";
import { Account } from "./account.js";
import type { McpContext } from "./mcp-source.js";

const LISTINGS_AT_ONCE = 6;

export interface Accounts extends Pick<Source, "restartAt" | "listingHandle"> {
  readonly all: Account[];
  forCaller(caller: Caller): Account;
  /** After a login or logout: closes what was opened with the old credential, and has the server listed again. */
  loginChanged(account: string): void;
  close(cause: string): Promise<void>;
}

/** Everyone uses one account, so its health is the server's. */
export function sharedAccount(context: McpContext): Accounts {
  const credential = context.keyring.forAccount(SHARED_ACCOUNT);
  const all: Account[] = [];
  let closedBy: Parameters<Accounts["close"]> | undefined;

  /** A large catalog has thousands of servers, and a gateway uses few of them. */
  function account(): Account {
    if (all[0]) return all[0];
    const opened = new Account(context, credential, context.listener.healthChanged);
    all.push(opened);
    if (closedBy) void opened.close(...closedBy);
    return opened;
  }

  return {
    all,
    get restartAt() {
      return all[0]?.connected ? undefined : all[0]?.restarts.restartAt;
    },
    forCaller: account,
    listingHandle: (caller) => (caller ? account().connectionFor(caller) : account().nextToList),
    loginChanged(id) {
      if (id !== SHARED_ACCOUNT) return;
      void account().reset();
      account().restarts.restartNow();
    },
    async close(...cause) {
      closedBy = cause;
      await all[0]?.close(...cause);
    },
  };
}

/** An exchanged token may list other tools with each JWT of one account, so the gateway's own client lists instead. */
const canList = (credential: Credential | undefined): credential is Credential =>
  credential !== undefined && !(credential instanceof ExchangedCredential);

/** An account for each tenant or caller. As a `ListingHandle`, it lists the server with each of them. */
export class SeparateAccounts implements Accounts, ListingHandle {
  /** Always true, so that a failure to list doesn't fail a call, which has its own connection. */
  readonly connected = true;
  listed = false;
  /** The accounts that have logged in or out since they were listed. */
  #changed = new Set<string>();
  #lookedForLogins = false;
  #evicting: Promise<unknown> | undefined;
  #closed = false;
  /** Least recently used first. */
  readonly #accounts = new Map<Credential | undefined, Account>();
  readonly #failing = new Set<Account>();
  readonly #context: McpContext;

  constructor(context: McpContext) {
    this.#context = context;
  }

  get all(): Account[] {
    return [...this.#accounts.values()];
  }

  get restartAt(): number | undefined {
    if (!this.#lookedForLogins) this.#findNewLogins().catch(() => {});
    return this.#changed.size > 0 ? 0 : undefined;
  }

  get isCurrent(): boolean {
    return this.listed && [...this.#openListers().values()].every(({ isCurrent }) => isCurrent);
  }

  forCaller(caller: Caller): Account {
    return this.#account(this.#context.keyring.forCaller(caller));
  }

  listingHandle(caller?: Caller): ListingHandle {
    // This throws for a caller who can have no account, before anyone is asked to confirm their call.
    const credential = caller && this.#context.keyring.forCaller(caller);
    return caller && canList(credential) ? this.#account(credential).connectionFor(caller) : this;
  }

  loginChanged(id: string): void {
    for (const account of this.all.filter(({ credential }) => credential?.account === id)) {
      account.credential?.forget?.();
      void account.reset();
    }
    this.#context.listings.keep((other) => other !== id);
    this.#changed.add(id);
  }

  assertAvailable(): void {}

  async list(knownEra?: ProtocolEra): Promise<RawListing> {
    const { keyring, listings } = this.#context;
    const changed = this.#changed;
    this.#changed = new Set();
    this.#lookedForLogins = true;
    const ids = await keyring.accounts();
    const isPrivate = (id: string) => this.all.some((one) => canList(one.credential) && one.hasConnectionPrivateTo(id));
    listings.keep((id) => ids.includes(id) || (!changed.has(id) && isPrivate(id)));

    const known = new Set(listings.accounts);
    const open = this.#openListers();
    const isOutdated = (id: string) => open.get(id)?.isCurrent === false;
    const urgent = ids.filter((id) => !known.has(id) || isOutdated(id));
    // When the listing has merely expired, connected accounts renew it, and no other account's process is launched.
    const routine = open.size > 0 ? ids.filter((id) => open.has(id)) : ids;
    const due = changed.size > 0 || ids.some(isOutdated) ? urgent : [...new Set([...urgent, ...routine])];

    const failures: unknown[] = [];
    const account = (id: string) => this.#account(keyring.forAccount(id));
    await pLimit(LISTINGS_AT_ONCE).map(due, async (id) => {
      // A URL that is down is down for every account.
      if (keyring.target.url !== undefined && failures.some((error) => !(error instanceof CredentialError))) return;
      try {
        const connection = known.has(id) ? account(id).nextToList : account(id).neutral;
        connection.assertAvailable();
        await connection.list(knownEra);
      } catch (error) {
        failures.push(error);
      }
    });
    this.listed = true;
    // With a stored listing, no accounts is no error: after the last logout, an empty listing must replace it.
    const awaitsFirstLink = keyring.isSelfService && failures.every((error) => error instanceof CredentialError);
    if (listings.accounts.length === 0 && !listings.stored()) {
      if (awaitsFirstLink) return listings.whole;
      throw failures[0] ?? this.#noAccountError();
    }
    if (failures.length > 0 && changed.size === 0 && !due.some((id) => account(id).nextToList.listed))
      throw failures[0];
    return listings.whole;
  }

  async close(cause: string): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.all.map((account) => account.close(cause)), this.#evicting]);
  }

  #account(credential: Credential | undefined): Account {
    if (this.#closed) throw stoppedError(this.#context.server().name);
    if (!this.#accounts.has(credential) && this.#accounts.size >= MAX_ACCOUNTS) this.#evict();
    const account: Account =
      this.#accounts.get(credential) ??
      new Account(this.#context, credential, (problem, isCredentialProblem) => {
        if (!isCredentialProblem) this.#reportHealth(account, problem);
      });
    this.#accounts.delete(credential);
    this.#accounts.set(credential, account);
    return account;
  }

  /** For each connected account that can list, the connection to list over. */
  #openListers(): Map<string, ListingHandle> {
    const open = this.all.filter(({ connected }) => connected);
    return new Map(
      open.flatMap(({ credential, nextToList }) => (canList(credential) ? [[credential.account, nextToList]] : [])),
    );
  }

  /** A login may have been made while no gateway ran. */
  async #findNewLogins(): Promise<void> {
    this.#lookedForLogins = true;
    const ids = await this.#context.keyring.accounts();
    const known = new Set(this.#context.listings.accounts);
    if (known.size > 0 || this.#context.listings.stored())
      for (const id of ids) if (!known.has(id)) this.#changed.add(id);
  }

  /** One account's bad token may crash a program, so the server is down only when it fails for every account. */
  #reportHealth(account: Account, problem: string | undefined): void {
    const { endpoint, listener } = this.#context;
    if (problem === undefined) this.#failing.delete(account);
    else this.#failing.add(account);
    const needed = endpoint.kind === "stdio" ? (endpoint.auth?.accounts.size ?? 0) : 0;
    if (problem === undefined || this.#failing.size >= needed) listener.healthChanged(problem);
  }

  #evict(): void {
    const unused = this.all.filter(({ connections }) => !connections.some(({ inUse }) => inUse));
    const idle = unused.find(({ connections }) => !connections.some(({ hasState }) => hasState)) ?? unused[0];
    const { name } = this.#context.server();
    if (!idle) throw notSent("busy", `Server "${name}" is busy: ${MAX_ACCOUNTS} accounts are using it.`);
    this.#accounts.delete(idle.credential);
    this.#failing.delete(idle);
    const closing = idle.close("was disconnected to make room for another account");
    this.#evicting = Promise.allSettled([this.#evicting, closing]).then(() => {});
  }

  #noAccountError(): CredentialError {
    const { target, sharing } = this.#context.keyring;
    const login = `toolcaddy login ${target.name} ${sharing === "per_tenant" ? "--tenant" : "--caller"} NAME`;
    const problem = `Server "${target.name}" has no account yet.`;
    return takesLogin(target)
      ? new LoginNeeded(problem, login)
      : new CredentialError("login_required", `${problem} Add one to its "accounts".`);
  }
}
