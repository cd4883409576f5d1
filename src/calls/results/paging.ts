import type { Config } from "../../config/config.js";
import { isWarning, type ToolResult, textBlock } from "../../domain/result.js";
import { GatewayError } from "../../lib/errors.js";
import type { Store } from "../../store/store.js";
import type { Calls } from "../api.js";
import { estimateTokens, MAX_TOKENS_PER_UNIT } from "./estimate.js";
import { grep } from "./grep.js";
import { textAtPath } from "./json-path.js";
import { type Excerpt, lastLines, page } from "./pages.js";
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

export interface ResultDeps {
  readonly config: Config;
  store: Pick<Store, "handovers">;
}

/** Keeps oversized results, and reads them back in bounded pieces. */
export function createResults(deps: ResultDeps): Pick<Calls, "fitResult" | "readResult"> {
  const shelf = createSavedResults(deps.store.handovers);
  return {
    async fitResult(caller, result, summary) {
      const limit = deps.config.maxResultTokens;
      const { texts, others } = splitContent(result);
      const { structuredContent, ...rest } = result;
      const structuredLength = structuredContent === undefined ? 0 : JSON.stringify(structuredContent).length;
      if (texts.reduce((sum, text) => sum + text.length, structuredLength) * MAX_TOKENS_PER_UNIT <= limit)
        return result;

      const structured = structuredText(result);
      const parts = structured === undefined ? texts : [...texts, structured];
      if (!exceeds(parts, limit)) return result;
      const held = { ...joinParts(parts), warnings: others.filter(isWarning) };
      const text = preview(await shelf.put(caller, held), held, limit, summary);
      return { ...rest, content: [textBlock(text), ...others] };
    },

    async readResult(caller, query, signal) {
      const { handle, path, offset = 0, tail } = query;
      const held = await shelf.get(caller, handle);
      const text = path === undefined ? held.text : textAtPath(parseSavedJson(held), path);
      if (offset > text.length) {
        throw new GatewayError("request_invalid", `"offset" is past the end, which is at ${text.length}.`, {
          hint: "Give a smaller offset, or use tail.",
        });
      }
      const budget = Math.max(MIN_PAGE_TOKENS, deps.config.maxResultTokens - NOTE_TOKENS);
      if (query.grep !== undefined) return toResult(await grep(text, query, budget, signal), held);
      return toResult(tail ? lastLines(text, tail, budget) : page(text, offset, budget), held);
    },
  };
}
