/** Tools whose server wants a person to confirm every call. */
import type { Tool } from "../../catalog/tool.js";
import type { CatalogView } from "../../catalog/view.js";
import type { Config } from "../../config/config.js";
import { isJsonObject } from "../../json/values.js";
import type { Peer } from "../../sources/peer.js";
import type { Caller } from "../caller.js";
import type { Wrapper } from "../safety-class.js";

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
