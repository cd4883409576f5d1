/** What a domain's tools allow: whether there are any yet, and how much harm they can do. */

import type { ServerStatus } from "../../catalog/server-status.js";
import type { Caller } from "../../domain/caller.js";
import { SAFETY_CLASSES, type Wrapper, wrapperFor } from "../../domain/safety-class.js";
import type { Tool } from "../../domain/tool.js";
import { unlessCancelled } from "../../lib/async.js";
import { GatewayError } from "../../lib/errors.js";
import type { AgentDeps } from "./api.js";

const isUnlisted = ({ state, toolCount }: ServerStatus) => state === "pending" || (state === "down" && toolCount === 0);

/** The narrowest wrapper that carries all of these tools. A server that was never listed may have any. */
export function narrowestWrapper(tools: readonly Tool[], servers: readonly ServerStatus[]): Wrapper {
  const worst = SAFETY_CLASSES.findLast((safety) => tools.some((tool) => tool.safety === safety));
  return wrapperFor(!worst || servers.some(isUnlisted) ? "destructive" : worst);
}

/** Waits for the domain's servers, so that no model is paid to find that it has no tools. */
export async function requireTools(deps: AgentDeps, caller: Caller, domain: string, signal: AbortSignal) {
  const { view, sync } = deps;
  const servers = () => view(caller).servers(sync.statuses().filter((server) => server.domain === domain));
  const tools = () => view(caller).tools;
  const isReady = () => tools().length > 0 && servers().every(({ state }) => state !== "pending");
  await unlessCancelled(sync.waitForListings("delegation", isReady), signal);
  if (tools().length > 0) return narrowestWrapper(tools(), servers());
  const causes = servers().map(({ name, state, reason }) => reason ?? `Server "${name}" is ${state}.`);
  throw new GatewayError("upstream_unavailable", [`The domain "${domain}" has no tools.`, ...causes].join(" "), {
    hint: 'Try again, or ask the user to run "toolcaddy status".',
  });
}
