import { type Caller, callerKey } from "../../domain/caller.js";
import { notSent } from "../guards/fault.js";
import { Link, type LinkDeps, ownerKey } from "./link.js";
import { RECONFIGURED } from "./lost-state.js";

/** One account's links to a server: one for each principal or caller, unless they may share. */
export class Links {
  /** With a link for each owner, this one only lists. The next new owner takes it over, and so finds it started. */
  private spare: Link;
  private readonly byOwner = new Map<string, Link>();
  private readonly leaving = new Set<Promise<void>>();
  private closed = false;

  constructor(private readonly deps: LinkDeps) {
    this.spare = new Link(deps);
  }

  get all(): Link[] {
    return [this.spare, ...this.byOwner.values()];
  }

  /** The link that is best to list over: one whose listing is in doubt or the oldest, or else the latest owner's. */
  get any(): Link {
    const connected = this.all.filter((link) => link.connected).sort((a, b) => a.listedAt - b.listedAt);
    return connected.find((link) => !link.listingHolds) ?? connected[0] ?? this.latest ?? this.spare;
  }

  /** A link whose listing can show no caller's state. */
  get unused(): Link {
    const unused = this.all.filter((link) => link.privateTo === undefined);
    return unused.find((link) => link.connected) ?? this.spare;
  }

  of(caller: Caller): Link {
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

  private get latest(): Link | undefined {
    return [...this.byOwner.values()].sort((a, b) => b.usedAt - a.usedAt)[0];
  }

  private assign(owner: string): Link {
    if (this.byOwner.size >= this.deps.server.maxConnections) this.makeRoom();
    const link = this.spare;
    this.spare = new Link(this.deps);
    link.owner = owner;
    link.usedAt = Date.now();
    this.byOwner.set(owner, link);
    return link;
  }

  /** A caller without a session never says that it has gone, so one that has long been idle gives way. */
  private makeRoom(): void {
    const { name, idleTimeoutMs, maxConnections } = this.deps.server;
    const longIdle = ({ usedAt }: Link) => idleTimeoutMs > 0 && Date.now() - usedAt > idleTimeoutMs;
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
