/** What the gateway's own entries in `tools/list` share, in every mode. */

import type { Wrapper } from "../domain/safety-class.js";
import type { JsonObject } from "../lib/json/values.js";

/** Claude Code cuts a description at 2 KB. */
export const DOMAIN_NAMES_BYTES = 1500;
/** Without this, Claude Code hides a tool behind its own search. */
export const ALWAYS_LOAD = { "anthropic/alwaysLoad": true };

/** For a tool that can reach what this wrapper carries. */
export const ANNOTATIONS: Record<Wrapper, JsonObject> = {
  call_read_tool: { readOnlyHint: true },
  call_tool: { destructiveHint: false },
  call_destructive_tool: { destructiveHint: true },
};
