/** A server may offer each account something else. Its listing holds them all, and a caller sees only their own. */

import { fingerprintJson } from "../lib/json/fingerprint.js";
import { accountId, LISTING_ACCOUNT } from "./accounts.js";
import type { Caller } from "./caller.js";
import { type ListedTool, type Listing, ONLY_TOOLS, type RawListing, toListing } from "./listing.js";

/** One version of a server's listing, and the accounts that were given it. */
export interface AccountListing extends Pick<RawListing, "prompts" | "resources" | "templates" | "instructions"> {
  accounts: string[];
  fingerprints: string[];
}

/** Of all the accounts that a server was listed for, those that were given a definition. */
export interface AccountVisibility {
  listed: ReadonlySet<string>;
  given: ReadonlySet<string>;
}

/** The accounts whose listing a caller may see, the closest first. */
export const visibleAccounts = (caller: Caller) => [
  accountId("per_caller", caller),
  accountId("per_tenant", caller),
  LISTING_ACCOUNT,
];

export const isVisibleToAccounts = ({ listed, given }: AccountVisibility, accounts: readonly string[]) =>
  given.has(accounts.find((account) => listed.has(account)) ?? "");

/** Which accounts may see each definition, by its fingerprint. */
export function visibilityByFingerprint(byAccount: readonly AccountListing[]): Map<string, AccountVisibility> {
  const listed = new Set(byAccount.flatMap(({ accounts }) => accounts));
  const visibility = new Map<string, { listed: Set<string>; given: Set<string> }>();
  for (const { accounts, fingerprints } of byAccount) {
    for (const fingerprint of fingerprints) {
      const accountSet = visibility.get(fingerprint) ?? { listed, given: new Set() };
      for (const account of accounts) accountSet.given.add(account);
      visibility.set(fingerprint, accountSet);
    }
  }
  return visibility;
}

/** What a caller is shown beside tools. Undefined if the server was listed with no account of theirs. */
export function listingForCaller<T extends Pick<Listing, "byAccount">>(
  listing: T,
  caller: Caller,
): T | AccountListing | undefined {
  const { byAccount } = listing;
  if (!byAccount) return listing;
  return visibleAccounts(caller).flatMap(
    (account) => byAccount.find(({ accounts }) => accounts.includes(account)) ?? [],
  )[0];
}

/** Each account's own listing. One that is the same for everyone belongs to `LISTING_ACCOUNT`. */
export function splitByAccount(listing: Listing): Map<string, Listing> {
  const { byAccount, variants = [], ...common } = listing;
  if (!byAccount) return new Map([[LISTING_ACCOUNT, listing]]);
  const definitions = new Map([...listing.tools, ...variants].map((listed) => [listed.fingerprint, listed]));
  return new Map(
    byAccount.flatMap(({ accounts, fingerprints, ...own }) => {
      const part = { ...common, ...own, tools: fingerprints.flatMap((one) => definitions.get(one) ?? []) };
      return accounts.map((account) => [account, part] as const);
    }),
  );
}

const shownContent = ({ tools, prompts, resources, templates, instructions }: Listing) => ({
  fingerprints: tools.map(({ fingerprint }) => fingerprint),
  prompts,
  resources,
  templates,
  instructions,
});

const contentKeys = new WeakMap<Listing, string>();

/** Equal for listings that show a caller the same. */
export function contentKey(listing: Listing): string {
  const key = contentKeys.get(listing) ?? fingerprintJson(shownContent(listing));
  contentKeys.set(listing, key);
  return key;
}

/** The reverse of `splitByAccount`. A tool's main definition is that of the first account which has the tool. */
export function joinAccounts(parts: readonly (readonly [account: string, listing: Listing])[]): RawListing {
  const groups = new Map<string, AccountListing>();
  const main = new Map<string, ListedTool>();
  const variants = new Map<string, ListedTool>();
  for (const [account, listing] of parts) {
    if (groups.get(contentKey(listing))?.accounts.push(account)) continue;
    groups.set(contentKey(listing), { accounts: [account], ...shownContent(listing) });
    for (const listed of listing.tools) {
      const first = main.get(listed.definition.name);
      if (!first) main.set(listed.definition.name, listed);
      else if (first.fingerprint !== listed.fingerprint) variants.set(listed.fingerprint, listed);
    }
  }
  const listings = parts.map(([, listing]) => listing);
  const ttls = listings.flatMap(({ ttlMs }) => ttlMs ?? []);
  return {
    tools: [...main.values()].map(({ definition }) => definition),
    variants: [...variants.values()],
    byAccount: [...groups.values()],
    prompts: [],
    resources: [],
    templates: [],
    servesResources: listings.some(({ servesResources }) => servesResources),
    era: listings[0]?.era,
    handshake: listings[0]?.handshake,
    ttlMs: ttls.length > 0 ? Math.min(...ttls) : undefined,
    warnings: [...new Set(listings.flatMap(({ warnings }) => warnings))],
  };
}

/**
 * For a pool: what its instances give each account between them. `last` stands for those that did not answer. Of an
 * instance that is `dedicated` to a tenant only the tools count, as only tools can be kept from other tenants.
 */
export function mergeAccountListings(
  shared: readonly Listing[],
  last: Listing | undefined,
  dedicated: readonly Listing[] = [],
): AccountListing[] | undefined {
  const listings = [...shared, ...(last ? [last] : []), ...dedicated];
  if (!listings.some(({ byAccount }) => byAccount)) return undefined;
  const splits = listings.map(splitByAccount);
  const accounts = [...new Set(splits.flatMap((split) => [...split.keys()]))];
  const parts = accounts.map((account): [string, Listing] => {
    const own = splits.map((split) => split.get(account) ?? split.get(LISTING_ACCOUNT));
    const lead = own.slice(0, own.length - dedicated.length).find(Boolean) ?? toListing({ ...ONLY_TOOLS, tools: [] });
    return [account, { ...lead, tools: [...new Set(own.flatMap((listing) => listing?.tools ?? []))] }];
  });
  return joinAccounts(parts).byAccount;
}
