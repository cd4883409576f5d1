import type { ToolResult } from "../domain/result.js";
import { isJsonObject } from "../lib/json/values.js";
import type { Answered } from "./api.js";

/** What the tool's metadata says of this call goes in `_meta`, so that the content stays the server's own. */
export function withNotices({ result, deprecation, knownError }: Answered): ToolResult {
  if (!deprecation && !knownError) return result;
  const _meta = {
    ...(isJsonObject(result._meta) && result._meta),
    ...(deprecation && { "toolcaddy/deprecation": deprecation }),
    ...(knownError && { "toolcaddy/known_error": knownError }),
  };
  return { ...result, _meta };
}
