import { contentKey, joinAccounts, splitByAccount } from "../../catalog/accounts.js";
import { LISTING } from "../../domain/accounts.js";
import { type Listing, type Offer, toListing } from "../../domain/listing.js";

/** What a server last offered each account. Any one connection's listing comes out as the offer of the whole server. */
export class Offers {
  private known: Map<string, Listing> | undefined;
  /** The latest offer, while there is one for everyone. It is fingerprinted only if another must be compared with it. */
  private common: Offer | undefined;

  constructor(readonly stored: () => Listing | undefined) {}

  get accounts(): string[] {
    return [...this.parts.keys()];
  }

  get whole(): Offer {
    // The catalog's own listing goes last, as one made over a caller's connection is the more recent.
    return joinAccounts([...this.parts].sort(([a], [b]) => Number(a === LISTING) - Number(b === LISTING)));
  }

  /** For a server with one account. `isCurrent` says which callers' own listings still stand. */
  putCommon(offer: Offer, isCurrent: (account: string) => boolean): Offer {
    if (this.known) this.keep((account) => account !== LISTING && isCurrent(account));
    if (this.known?.size) return this.put(LISTING, offer);
    this.known = undefined;
    this.common = offer;
    return offer;
  }

  /** `fallback` is the account whose listing this one's callers see otherwise. */
  put(account: string, offer: Offer, fallback?: string): Offer {
    const { parts } = this;
    const listing = toListing(offer);
    const key = contentKey(listing);
    const other = fallback === undefined ? undefined : parts.get(fallback);
    if (other && contentKey(other) === key) parts.delete(account);
    // Accounts that are offered the same share one copy.
    else parts.set(account, [...parts.values()].find((part) => contentKey(part) === key) ?? listing);
    return parts.size === 1 && parts.has(LISTING) ? offer : this.whole;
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
