import pLimit from "p-limit";
import { CredentialError, LoginNeeded } from "../../access/credentials/credential.js";
import { type Keyring, takesLogin } from "../../access/credentials/keyring.js";
import { contentKey, joinAccounts, splitByAccount } from "../../domain/account-listings.js";
import { LISTING_ACCOUNT } from "../../domain/accounts.js";
import { type Listing, type ProtocolEra, type RawListing, toListing } from "../../domain/listing.js";
import type { ListingHandle } from "../source.js";
import type { ConnectionSet } from "./accounts.js";

/** What a server last offered each account. Any one connection's listing comes out as the offer of the whole server. */
export class ListingsByAccount {
  private known: Map<string, Listing> | undefined;
  /** The latest offer, while there is one for everyone. It is fingerprinted only if another must be compared with it. */
  private common: RawListing | undefined;

  constructor(readonly stored: () => Listing | undefined) {}

  get accounts(): string[] {
    return [...this.parts.keys()];
  }

  get whole(): RawListing {
    // The catalog's own listing goes last, as one made over a caller's connection is the more recent.
    return joinAccounts(
      [...this.parts].sort(([a], [b]) => Number(a === LISTING_ACCOUNT) - Number(b === LISTING_ACCOUNT)),
    );
  }

  /** For a server with one account. `isCurrent` says which callers' own listings still stand. */
  putCommon(offer: RawListing, isCurrent: (account: string) => boolean): RawListing {
    if (this.known) this.keep((account) => account !== LISTING_ACCOUNT && isCurrent(account));
    if (this.known?.size) return this.put(LISTING_ACCOUNT, offer);
    this.known = undefined;
    this.common = offer;
    return offer;
  }

  /** `fallback` is the account whose listing this one's callers see otherwise. */
  put(account: string, offer: RawListing, fallback?: string): RawListing {
    const { parts } = this;
    const listing = toListing(offer);
    const key = contentKey(listing);
    const other = fallback === undefined ? undefined : parts.get(fallback);
    if (other && contentKey(other) === key) parts.delete(account);
    // Accounts that are offered the same share one copy.
    else parts.set(account, [...parts.values()].find((part) => contentKey(part) === key) ?? listing);
    return parts.size === 1 && parts.has(LISTING_ACCOUNT) ? offer : this.whole;
  }

  keep(wanted: (account: string) => boolean): void {
    for (const account of this.accounts) if (!wanted(account)) this.parts.delete(account);
  }

  private get parts(): Map<string, Listing> {
    if (!this.known) {
      const last = this.common ? toListing(this.common) : this.stored();
      this.known = last ? splitByAccount(last) : new Map();
      this.common = undefined;
    }
    return this.known;
  }
}

const LISTINGS_AT_ONCE = 6;

interface AccountsListingDeps {
  keyring: Keyring;
  offers: ListingsByAccount;
  /** The accounts that have a seat. */
  seated(): Map<string, ConnectionSet>;
  linksOf(account: string): ConnectionSet;
}

/** Lists a server whose callers each have an account, with each of those accounts. */
export class AccountsListingHandle implements ListingHandle {
  /** A failure to list must not fail a call, which has its own connection. */
  readonly connected = true;
  listed = false;
  private changed = new Set<string>();
  private compared = false;

  constructor(private readonly deps: AccountsListingDeps) {}

  /** Whether an account has come, gone or changed since it was listed. */
  get wanted(): boolean {
    if (!this.compared) this.compare().catch(() => {});
    return this.changed.size > 0;
  }

  get isCurrent(): boolean {
    return this.listed && ![...this.deps.seated().values()].some(({ any }) => any.connected && !any.isCurrent);
  }

  assertAvailable(): void {}

  want(account: string): void {
    this.changed.add(account);
  }

  async list(knownEra?: ProtocolEra): Promise<RawListing> {
    const { keyring, offers, seated, linksOf } = this.deps;
    const changed = this.changed;
    this.changed = new Set();
    this.compared = true;
    const accounts = await keyring.accounts();
    const live = new Map([...seated()].filter(([, { any }]) => any.connected));
    offers.keep((account) => !changed.has(account) && (accounts.includes(account) || this.isPrivate(account)));
    const known = new Set(offers.accounts);
    const inDoubt = (account: string) => live.get(account)?.any.isCurrent === false;
    const urgent = accounts.filter((account) => !known.has(account) || inDoubt(account));
    // An expiry renews what is connected, and launches no other account's process.
    const routine = live.size > 0 ? accounts.filter((account) => live.has(account)) : accounts;
    const due = changed.size > 0 || accounts.some(inDoubt) ? urgent : [...new Set([...urgent, ...routine])];

    const failures: unknown[] = [];
    await pLimit(LISTINGS_AT_ONCE).map(due, async (account) => {
      // A URL that is down is down for every account.
      if (keyring.target.url !== undefined && failures.some((error) => !(error instanceof CredentialError))) return;
      try {
        const links = linksOf(account);
        const link = known.has(account) ? links.any : links.unused;
        link.assertAvailable();
        await link.list(knownEra);
      } catch (error) {
        failures.push(error);
      }
    });
    this.listed = true;
    // After the last logout, an empty offer takes the place of what that account was shown.
    if (offers.accounts.length === 0 && !offers.stored()) throw failures[0] ?? this.noAccount();
    if (failures.length > 0 && changed.size === 0 && !due.some((account) => linksOf(account).any.listed))
      throw failures[0];
    return offers.whole;
  }

  private isPrivate(account: string): boolean {
    return [...this.deps.seated().values()].some((links) => links.all.some(({ privateTo }) => privateTo === account));
  }

  /** A login may have been made while no gateway ran. */
  private async compare(): Promise<void> {
    this.compared = true;
    const { keyring, offers } = this.deps;
    const accounts = await keyring.accounts();
    const known = new Set(offers.accounts);
    if (known.size > 0) for (const account of accounts) if (!known.has(account)) this.want(account);
  }

  private noAccount(): CredentialError {
    const { target, sharing } = this.deps.keyring;
    const login = `toolcaddy login ${target.name} ${sharing === "per_tenant" ? "--tenant" : "--caller"} NAME`;
    const problem = `Server "${target.name}" has no account yet.`;
    return takesLogin(target)
      ? new LoginNeeded(problem, login)
      : new CredentialError("login_required", `${problem} Add one to its "accounts".`);
  }
}
