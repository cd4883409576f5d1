/** What a domain's tools allow: whether there are any yet, and how much harm they can do. */
import type { SyncScheduler } from "../../catalog/scheduler.js";
import type { ServerStatus } from "../../catalog/server-status.js";
import type { CatalogView } from "../../catalog/view.js";
import type { Caller } from "../../domain/caller.js";
import { SAFETY_CLASSES, type Wrapper, wrapperFor } from "../../domain/safety-class.js";
import type { Tool } from "../../domain/tool.js";
import { unlessCancelled } from "../../lib/async.js";
import { GatewayError } from "../../lib/errors.js";

const isUnlisted = ({ state, toolCount }: ServerStatus) => state === "pending" || (state === "down" && toolCount === 0);

/** The narrowest wrapper that carries all of these tools. A server that was never listed may have any. */
export function narrowestWrapper(tools: readonly Tool[], servers: readonly ServerStatus[]): Wrapper {
  const worst = SAFETY_CLASSES.findLast((safety) => tools.some((tool) => tool.safety === safety));
  return wrapperFor(!worst || servers.some(isUnlisted) ? "destructive" : worst);
}

export interface ReadinessDeps {
  view(caller: Caller): CatalogView;
  sync: Pick<SyncScheduler, "statuses" | "waitForListings">;
}

/** Waits for the domain's servers, so that no model is paid to find that it has no tools. */
export async function requireTools(deps: ReadinessDeps, caller: Caller, domain: string, signal: AbortSignal) {
  const servers = () =>
    deps
      .view(caller)
      .servers(deps.sync.statuses())
      .filter((server) => server.domain === domain);
  const tools = () => deps.view(caller).tools;
  const isReady = () => tools().length > 0 && servers().every(({ state }) => state !== "pending");
  await unlessCancelled(deps.sync.waitForListings("delegation", isReady), signal);
  if (tools().length > 0) return narrowestWrapper(tools(), servers());
  const causes = servers().map(({ name, state, reason }) => reason ?? `Server "${name}" is ${state}.`);
  throw new GatewayError("upstream_unavailable", [`The domain "${domain}" has no tools.`, ...causes].join(" "), {
    hint: 'Try again, or ask the user to run "toolcaddy status".',
  });
}
