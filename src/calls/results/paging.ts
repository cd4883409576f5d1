/** Paging: a result that is too large for a model is saved and previewed, and then read back in bounded pieces. */
import type { Config } from "../../config/config.js";
import { isWarning, type ToolResult, textBlock } from "../../domain/result.js";
import { asGatewayError, GatewayError } from "../../lib/errors.js";
import type { Store } from "../../store/store.js";
import type { Calls } from "../api.js";
import { errorResult } from "../render.js";
import { estimateTokens } from "./estimate.js";
import { grep } from "./grep.js";
import { textAtPath } from "./json-path.js";
import { type Excerpt, lastLines, pageFrom } from "./pages.js";
import { splitContent, structuredText } from "./parts.js";
import { preview } from "./preview.js";
import { createSavedResults, joinParts, parseSavedJson, type SavedResult } from "./saved-results.js";

/** Room for the note that goes before a page. */
const NOTE_TOKENS = 100;
const MIN_PAGE_TOKENS = 100;

function exceeds(parts: readonly string[], limit: number): boolean {
  let left = limit;
  return parts.some((part) => {
    left -= estimateTokens(part, left);
    return left < 0;
  });
}

function toResult({ note, text, nextOffset }: Excerpt, { warnings = [] }: SavedResult): ToolResult {
  const blocks = text ? [`${note} The text follows, in a block of its own.`, text] : [note];
  return {
    content: [...blocks.map(textBlock), ...warnings],
    _meta: { "toolcaddy/page": { next_offset: nextOffset ?? null } },
  };
}

export interface PagingDeps {
  readonly config: Config;
  store: Pick<Store, "handovers">;
}

export function createPaging(deps: PagingDeps): Pick<Calls, "page" | "readResult"> {
  const savedResults = createSavedResults(deps.store.handovers);
  return {
    async page(caller, result, { reader, summary }) {
      if (reader !== "model") return result;
      const limit = deps.config.maxResultTokens;
      const { texts, others } = splitContent(result);
      const { structuredContent: _, ...rest } = result;
      const structured = structuredText(result);
      const parts = structured === undefined ? texts : [...texts, structured];
      if (!exceeds(parts, limit)) return result;
      const saved = { ...joinParts(parts), warnings: others.filter(isWarning) };
      // The call has run and been recorded, so a result that is too large even to save must not pass for its failure.
      return savedResults.put(caller, saved).then(
        (handle) => ({ ...rest, content: [textBlock(preview(handle, saved, limit, summary)), ...others] }),
        (error: unknown) => errorResult(asGatewayError(error)),
      );
    },

    async readResult(caller, query, signal) {
      const { handle, path, offset = 0, tail } = query;
      const saved = await savedResults.get(caller, handle);
      const text = path === undefined ? saved.text : textAtPath(parseSavedJson(saved), path);
      if (offset > text.length) {
        throw new GatewayError("request_invalid", `"offset" is past the end, which is at ${text.length}.`, {
          hint: "Give a smaller offset, or use tail.",
        });
      }
      const budget = Math.max(MIN_PAGE_TOKENS, deps.config.maxResultTokens - NOTE_TOKENS);
      if (query.grep !== undefined) return toResult(await grep(text, query, budget, signal), saved);
      return toResult(tail ? lastLines(text, tail, budget) : pageFrom(text, offset, budget), saved);
    },
  };
}
