import type { Credential } from "../../access/credentials/credential.js";
import { type Keyring, MAX_ACCOUNTS } from "../../access/credentials/keyring.js";
import { ExchangedCredential } from "../../access/credentials/oauth/exchanged.js";
import { SHARED } from "../../domain/accounts.js";
import type { Caller } from "../../domain/caller.js";
import { stoppedError } from "../guards/call-guard.js";
import { notSent } from "../guards/fault.js";
import type { Channel } from "../source.js";
import { Lister } from "./lister.js";
import { Seat, type SeatDeps } from "./seat.js";

/** Who sits where at one server. */
export interface Seats {
  readonly all: Seat[];
  readonly restartAt: number | undefined;
  of(caller: Caller): Seat;
  channel(caller?: Caller): Channel;
  /** After a login or logout: what was opened under the old identity ends, and the server is listed again. */
  changed(account: string): void;
  close(cause: string): Promise<void>;
}

/** Everyone uses one account, so its health is the server's. */
export function sharedSeat(deps: SeatDeps): Seats {
  const seat = new Seat(deps, deps.keyring?.named(SHARED), (problem) => deps.listener.healthChanged(problem));
  return {
    all: [seat],
    get restartAt() {
      return seat.connected ? undefined : seat.vitals.restartAt;
    },
    of: () => seat,
    channel: (caller) => (caller ? seat.links.of(caller) : seat.links.any),
    changed(account) {
      if (account !== SHARED) return;
      void seat.reset();
      seat.vitals.wake();
    },
    close: (cause) => seat.links.close(cause),
  };
}

/** What an exchanged token may list varies with each JWT of one account, so the gateway's own client lists for it. */
const isListed = (credential: Credential | undefined): credential is Credential =>
  credential !== undefined && !(credential instanceof ExchangedCredential);

/** A seat for each tenant or caller. */
export class AccountSeats implements Seats {
  /** Least recently used first. */
  private readonly seats = new Map<Credential | undefined, Seat>();
  private readonly failing = new Set<Seat>();
  private readonly lister: Lister;
  private leaving: Promise<unknown> | undefined;
  private closed = false;

  constructor(
    private readonly deps: SeatDeps,
    private readonly keyring: Keyring,
  ) {
    this.lister = new Lister({
      keyring,
      offers: deps.offers,
      seated: () =>
        new Map(
          this.all.flatMap(({ credential, links }) => (isListed(credential) ? [[credential.account, links]] : [])),
        ),
      linksOf: (account) => this.seat(keyring.named(account)).links,
    });
  }

  get all(): Seat[] {
    return [...this.seats.values()];
  }

  get restartAt(): number | undefined {
    return this.lister.wanted ? 0 : undefined;
  }

  of(caller: Caller): Seat {
    return this.seat(this.keyring.of(caller));
  }

  channel(caller?: Caller): Channel {
    // Whoever can have no account is refused here, before anyone is asked to confirm their call.
    const credential = caller && this.keyring.of(caller);
    return caller && isListed(credential) ? this.seat(credential).links.of(caller) : this.lister;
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
    await Promise.all([...this.all.map((seat) => seat.links.close(cause)), this.leaving]);
  }

  private seat(credential: Credential | undefined): Seat {
    if (this.closed) throw stoppedError(this.deps.server.name);
    if (!this.seats.has(credential) && this.seats.size >= MAX_ACCOUNTS) this.makeRoom();
    const seat: Seat =
      this.seats.get(credential) ??
      new Seat(this.deps, credential, (problem, ofCredential) => ofCredential || this.report(seat, problem));
    this.seats.delete(credential);
    this.seats.set(credential, seat);
    return seat;
  }

  /** A program that dies may have died of its account's token, so the server is down only when it does so for all. */
  private report(seat: Seat, problem: string | undefined): void {
    const { endpoint, listener } = this.deps;
    if (problem === undefined) this.failing.delete(seat);
    else this.failing.add(seat);
    const needed = endpoint.kind === "stdio" ? (endpoint.auth?.accounts.size ?? 0) : 0;
    if (problem === undefined || this.failing.size >= needed) listener.healthChanged(problem);
  }

  private makeRoom(): void {
    const unused = this.all.filter(({ links }) => links.all.every((link) => !link.inUse));
    const idle = unused.find(({ links }) => links.all.every((link) => !link.holdsState)) ?? unused[0];
    if (!idle)
      throw notSent("busy", `Server "${this.deps.server.name}" is busy: ${MAX_ACCOUNTS} accounts are using it.`);
    this.seats.delete(idle.credential);
    this.failing.delete(idle);
    this.leaving = Promise.allSettled([
      this.leaving,
      idle.links.close("was disconnected to make room for another account"),
    ]).then(() => {});
  }
}
