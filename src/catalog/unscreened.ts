import { allDefinitions, type Listing } from "../domain/listing.js";
import type { Tool } from "../domain/tool.js";
import { GatewayError } from "../lib/errors.js";
import { isUnreachable, type Outage, RETRY_SOON } from "../store/outage.js";

/**
 * What a server has listed while the database was out of reach. Screening needs the store, so the catalog keeps the old
 * listing, and calls go on to the tools that are the same in both.
 */
export class Unscreened {
  private fingerprints: Set<string> | undefined;
  private stalled = false;
  private readonly waiters = new Set<() => void>();

  constructor(private readonly outage: Pick<Outage, "unlessSilent">) {}

  get pending(): boolean {
    return this.fingerprints !== undefined;
  }

  /** Watches the screening and storing of a listing, and ends as that does. */
  async during<T>(listing: Listing, storing: Promise<T>): Promise<T> {
    try {
      await this.outage.unlessSilent(storing).catch((error: unknown) => {
        if (!isUnreachable(error)) return;
        this.fingerprints = new Set(allDefinitions(listing).map(({ fingerprint }) => fingerprint));
        this.stalled = true;
        for (const goAhead of this.waiters) goAhead();
      });
      const outcome = await storing;
      this.fingerprints = undefined;
      return outcome;
    } finally {
      this.stalled = false;
    }
  }

  /** For a call: a wait for a refresh, which ends early if only the database holds that up. */
  unlessStalled(refresh: Promise<unknown>): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const goAhead = () => resolve(undefined);
      if (this.stalled) goAhead();
      this.waiters.add(goAhead);
      refresh.then(resolve, reject).finally(() => this.waiters.delete(goAhead));
    });
  }

  requireUnchanged({ id, fingerprint }: Tool): void {
    if (!this.fingerprints || this.fingerprints.has(fingerprint)) return;
    const message = `${id} has changed at its server, and can't be screened while the database is out of reach.`;
    throw new GatewayError("store_unavailable", message, { hint: "Try again shortly.", details: { ...RETRY_SOON } });
  }
}
