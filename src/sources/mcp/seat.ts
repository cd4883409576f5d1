import type { Credential } from "../../access/credentials/credential.js";
import type { Keyring } from "../../access/credentials/keyring.js";
import type { ServerConfig } from "../../config/config.js";
import type { McpEndpoint } from "../../config/endpoints.js";
import { LISTING, SHARED } from "../../domain/accounts.js";
import type { Offer } from "../../domain/listing.js";
import type { Resident } from "../../domain/peer.js";
import { CallGuard } from "../guards/call-guard.js";
import type { CallQueue } from "../guards/call-queue.js";
import { Vitals } from "../guards/vitals.js";
import type { SourceListener } from "../source.js";
import { Links } from "./links.js";
import type { LostState } from "./lost-state.js";
import type { Offers } from "./offers.js";

export interface SeatDeps {
  server: ServerConfig;
  endpoint: McpEndpoint;
  listener: SourceListener;
  resident: Resident;
  keyring: Keyring | undefined;
  /** The limits on calls are the server's, whoever makes them. */
  queue: CallQueue;
  offers: Offers;
  lostState: LostState;
}

/** One account's place at a server: its connections, and its own record of failures. */
export class Seat {
  readonly vitals: Vitals;
  readonly guard: CallGuard;
  readonly links: Links;

  constructor(
    private readonly deps: SeatDeps,
    readonly credential: Credential | undefined,
    report: (problem: string | undefined, ofCredential?: boolean) => void,
  ) {
    const { server, endpoint, queue } = deps;
    this.vitals = new Vitals(server, report);
    this.guard = new CallGuard(server, queue, (problem) => {
      report(problem);
      // A process that answers nothing may be hung, and then only a new one will do.
      if (problem !== undefined && endpoint.kind === "stdio")
        for (const link of this.links.all)
          if (!link.inUse && (link.stalled || !link.holdsState)) void link.disconnect("stopped answering");
    });
    const onListed = (offer: Offer, privateTo: string | undefined) => this.listed(offer, privateTo);
    this.links = new Links({ ...deps, credential, vitals: this.vitals, breakers: this.guard.breakers, onListed });
  }

  get connected(): boolean {
    return this.links.all.some((link) => link.connected);
  }

  async reset(): Promise<void> {
    this.vitals.reset();
    this.guard.breakers.reset();
    await Promise.all(this.links.all.map((link) => link.disconnect("was restarted")));
  }

  /** Files a listing under the account that may see it. */
  private async listed(offer: Offer, privateTo: string | undefined): Promise<Offer> {
    const { offers, endpoint } = this.deps;
    const account = this.credential?.account ?? SHARED;
    const own = account === SHARED ? LISTING : account;
    if (privateTo === undefined || privateTo === own) {
      if (account !== SHARED) return offers.put(account, offer);
      return offers.putCommon(offer, (one) => this.links.all.some((link) => link.privateTo === one));
    }
    const whole = offers.put(privateTo, offer, own);
    // The change may be for everyone, as after an upgrade. A new session shows that, and costs less than a process.
    if (endpoint.kind === "stdio" || !offers.accounts.includes(privateTo)) return whole;
    await this.links.unused.list().catch(() => {});
    return offers.put(privateTo, offer, own);
  }
}
