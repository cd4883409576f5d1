import { SAFETY_CLASSES, type Wrapper, wrapperFor } from "../../domain/safety-class.js";
import type { ServerStatus } from "../../domain/server.js";
import type { Tool } from "../../domain/tool.js";

const isUnlisted = ({ state, toolCount }: ServerStatus) => state === "pending" || (state === "down" && toolCount === 0);

/** The narrowest wrapper that carries all of these tools. A server that was never listed may have any. */
export function reachOf(tools: readonly Tool[], servers: readonly ServerStatus[]): Wrapper {
  const worst = SAFETY_CLASSES.findLast((safety) => tools.some((tool) => tool.safety === safety));
  return wrapperFor(!worst || servers.some(isUnlisted) ? "destructive" : worst);
}
