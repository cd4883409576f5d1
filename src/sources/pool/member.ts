import type { ServerConfig } from "../../config/config.js";
import type { DirectEndpoint, Instance } from "../../config/endpoints.js";
import { allDefinitions, hasExpired, type Listing, toListing } from "../../domain/listing.js";
import { GatewayError, messageOf } from "../../lib/errors.js";
import { TransportError } from "../failures.js";
import { BackOff } from "../guards/back-off.js";
import type { Source, SourceListener } from "../source.js";

const LEAST_REST_MS = 1_000;
/** Listing one of these is an exchange with the instance itself. Another kind may be listed from a file. */
const LISTS_ITSELF = new Set(["stdio", "http", "sse", "url"]);

export interface MemberDeps extends Pick<SourceListener, "offerChanged" | "output"> {
  open(server: ServerConfig, endpoint: DirectEndpoint, listener: SourceListener): Source;
  /** Called when it is first reached, goes down, or comes back. */
  onState(member: PoolMember): void;
}

/** One instance of a pool: its source, its load and health, and what it listed last. */
export class PoolMember {
  readonly source: Source;
  inFlight = 0;
  /** Its standing in the weighted rotation. */
  credit = 0;
  /** By the last contact that this process had with it. */
  state: "unknown" | "up" | "down" = "unknown";
  problem: string | undefined;
  listing: Listing | undefined;
  fingerprints: ReadonlySet<string> | undefined;
  /** The pool has yet to pass `listing` on. */
  hasUnmergedListing = false;
  private relisting: Promise<void> | undefined;
  private readonly backOff = new BackOff();
  private revival: NodeJS.Timeout | undefined;
  private onIdle: (() => void) | undefined;
  private closed = false;

  constructor(
    public instance: Instance,
    server: ServerConfig,
    private readonly deps: MemberDeps,
  ) {
    // Inherited, not copied, since a reload changes the server's settings in place.
    const own: ServerConfig = Object.assign(Object.create(server), { endpoint: instance.endpoint, pooled: true });
    this.source = deps.open(own, instance.endpoint, {
      offerChanged: deps.offerChanged,
      output: deps.output,
      healthChanged: (problem) => problem !== undefined && this.fail(problem),
    });
  }

  /** It has been listed over its present connection. */
  get listed(): boolean {
    return this.listing !== undefined && this.source.listingHandle().listed;
  }

  /** It is worth listing now, before a call. */
  get isStale(): boolean {
    if (this.state === "down" || this.relisting) return false;
    return !this.source.listingHandle().isCurrent || hasExpired(this.listing);
  }

  /** A listing is holding up its first call. */
  get isStarting(): boolean {
    return this.relisting !== undefined && !this.listed;
  }

  /** Concurrent callers share one listing. */
  list(): Promise<void> {
    this.relisting ??= this.readListing().finally(() => {
      this.relisting = undefined;
    });
    return this.relisting;
  }

  async run<T>(work: (source: Source) => Promise<T>): Promise<T> {
    this.inFlight++;
    try {
      const result = await work(this.source);
      this.backOff.reset();
      this.become("up");
      return result;
    } catch (error) {
      if (error instanceof TransportError) this.fail(error.message);
      throw error;
    } finally {
      if (--this.inFlight === 0) this.onIdle?.();
    }
  }

  async reset(): Promise<void> {
    this.backOff.reset();
    this.become("unknown");
    await this.source.reset();
  }

  /** Closes once the calls that it has taken, running or queued, have ended. Each has its own timeout. */
  async retire(): Promise<void> {
    if (this.inFlight > 0) await new Promise<void>((resolve) => (this.onIdle = resolve));
    await this.close();
  }

  close(graceMs?: number): Promise<void> {
    this.closed = true;
    clearTimeout(this.revival);
    return this.source.close(graceMs);
  }

  private async readListing(): Promise<void> {
    try {
      this.listing = toListing(await this.source.listingHandle().list(this.listing?.era));
    } catch (error) {
      if (!(error instanceof GatewayError && error.code === "cancelled")) this.fail(messageOf(error));
      throw error;
    }
    this.fingerprints = new Set(allDefinitions(this.listing).map(({ fingerprint }) => fingerprint));
    this.hasUnmergedListing = true;
    if (LISTS_ITSELF.has(this.instance.endpoint.kind)) this.become("up");
    else if (this.state === "down") this.become("unknown");
  }

  /** Calls avoid it until a listing, made in the background after a rest, succeeds. */
  private fail(problem: string): void {
    if (this.closed) return;
    this.become("down", problem);
    if (this.revival) return;
    this.backOff.fail();
    const revive = () => {
      this.revival = undefined;
      this.list().then(this.deps.offerChanged, () => {});
    };
    this.revival = setTimeout(revive, Math.max(LEAST_REST_MS, this.backOff.nextAt - Date.now())).unref();
  }

  private become(state: PoolMember["state"], problem?: string): void {
    if (state === this.state || this.closed) return;
    this.state = state;
    this.problem = problem;
    clearTimeout(this.revival);
    this.revival = undefined;
    this.deps.onState(this);
  }
}
