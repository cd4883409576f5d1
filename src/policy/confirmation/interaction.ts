/** Tools whose server wants a person to confirm every call. */

import type { CatalogView } from "../../catalog/view.js";
import type { Config } from "../../config/config.js";
import type { Caller } from "../../domain/caller.js";
import type { Peer } from "../../domain/peer.js";
import type { Wrapper } from "../../domain/safety-class.js";
import type { Tool } from "../../domain/tool.js";
import { isJsonObject } from "../../lib/json/values.js";

export interface InteractionDeps {
  config: Pick<Config, "exposure" | "coreTools">;
  view(caller: Caller): CatalogView;
}

export const requiresInteraction = ({ definition: { _meta } }: Tool) =>
  isJsonObject(_meta) && _meta["anthropic/requiresUserInteraction"] === true;

/** An MCP client that calls a tool from its list has seen the mark, and asks its user. No other caller has seen it. */
export function mustAskForClient(
  { config, view }: InteractionDeps,
  caller: Caller,
  tool: Tool,
  { peer, wrapper }: { peer?: Peer; wrapper?: Wrapper },
): boolean {
  if (!requiresInteraction(tool)) return false;
  if (!peer || wrapper) return true;
  return config.exposure !== "direct_flat" && !config.coreTools.some((name) => view(caller).get(name)?.id === tool.id);
}
