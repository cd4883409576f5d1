import pLimit from "p-limit";
import { CredentialError, LoginNeeded } from "../../access/credentials/credential.js";
import { type Keyring, takesLogin } from "../../access/credentials/keyring.js";
import type { Offer, ProtocolEra } from "../../domain/listing.js";
import type { Channel } from "../source.js";
import type { Links } from "./links.js";
import type { Offers } from "./offers.js";

const LISTINGS_AT_ONCE = 6;

interface ListerDeps {
  keyring: Keyring;
  offers: Offers;
  /** The accounts that have a seat. */
  seated(): Map<string, Links>;
  linksOf(account: string): Links;
}

/** Lists a server whose callers each have an account, with each of those accounts. */
export class Lister implements Channel {
  /** A failure to list must not fail a call, which has its own connection. */
  readonly connected = true;
  listed = false;
  private changed = new Set<string>();
  private compared = false;

  constructor(private readonly deps: ListerDeps) {}

  /** Whether an account has come, gone or changed since it was listed. */
  get wanted(): boolean {
    if (!this.compared) this.compare().catch(() => {});
    return this.changed.size > 0;
  }

  get listingHolds(): boolean {
    return this.listed && ![...this.deps.seated().values()].some(({ any }) => any.connected && !any.listingHolds);
  }

  check(): void {}

  want(account: string): void {
    this.changed.add(account);
  }

  async list(knownEra?: ProtocolEra): Promise<Offer> {
    const { keyring, offers, seated, linksOf } = this.deps;
    const changed = this.changed;
    this.changed = new Set();
    this.compared = true;
    const accounts = await keyring.accounts();
    const live = new Map([...seated()].filter(([, { any }]) => any.connected));
    offers.keep((account) => !changed.has(account) && (accounts.includes(account) || this.isPrivate(account)));
    const known = new Set(offers.accounts);
    const inDoubt = (account: string) => live.get(account)?.any.listingHolds === false;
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
        link.check();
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
