/** Each server's share of a view: the tools that the policy lets a caller see, and whether they may know of the server. */
import type { ServerConfig } from "../config/config.js";
import { listingForCaller } from "../domain/account-listings.js";
import type { Caller } from "../domain/caller.js";
import type { ServerPart, Snapshot } from "../domain/snapshot.js";
import type { Tool } from "../domain/tool.js";
import { incrementalFlatMap, isSameList } from "../lib/incremental.js";
import type { CallerPolicy } from "../policy/policy.js";

/** The definition of a tool that the caller is shown, if any. */
type VisibleVariant = (tool: Tool) => Tool | undefined;

/** Follows what one lineage of policies shows, deciding only on the tools of the servers that have changed. */
export function followVisible() {
  const partsOf = incrementalFlatMap((part: ServerPart, visibleVariant: VisibleVariant) => {
    const tools = part.tools.map(visibleVariant).filter((tool) => tool !== undefined);
    return [isSameList(tools, part.tools) ? part : { ...part, tools }];
  });
  const toolsOf = incrementalFlatMap(({ tools }: ServerPart) => tools);
  return (snapshot: Snapshot, visibleVariant: VisibleVariant) => {
    const parts = partsOf(snapshot.parts, visibleVariant);
    return { parts, tools: toolsOf(parts) };
  };
}

export type Follower = ReturnType<typeof followVisible>;

export interface KnownServer {
  server: ServerConfig;
  /** Absent if it has no listing for this caller. */
  part: ServerPart | undefined;
}

/** By name, the servers that have, or once listed may have, anything for the caller. */
export function knownServers(
  all: readonly ServerConfig[],
  parts: readonly ServerPart[],
  policy: CallerPolicy,
  caller: Caller,
) {
  const known = new Map<string, KnownServer>();
  let next = 0;
  for (const server of all) {
    // The parts are in the servers' order.
    const own = parts[next]?.server === server.name ? parts[next++] : undefined;
    const part = own && listingForCaller(own.listing, caller) ? own : undefined;
    const isKnown = part
      ? part.tools.length > 0 || policy.decidePromptsAndResources(server).action === "allow"
      : policy.mayReach(server);
    if (isKnown) known.set(server.name, { server, part });
  }
  return known;
}
