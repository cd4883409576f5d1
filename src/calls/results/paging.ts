/** Paging: a result that is too large for a model is saved and previewed, and then read back in bounded pieces. */

import { LRUCache } from "lru-cache";
import { isWarning, type ToolResult, textBlock, warningBlock } from "../../domain/result.js";
import { asGatewayError, GatewayError } from "../../lib/errors.js";
import { characterBoundary } from "../../lib/text.js";
import type { CallDeps, Calls } from "../api.js";
import { errorResult } from "../render.js";
import { endWithin, estimateTokens } from "./estimate.js";
import { grep } from "./grep.js";
import { outline, parseForOutline, textAtPath } from "./json-path.js";
import { countLines, type Excerpt, lastLines, pageFrom } from "./pages.js";
import { splitContent, structuredTextInSlices } from "./parts.js";
import { createSavedResults, joinParts, parseSavedJson, type SavedResult, savedValue } from "./saved-results.js";

const PREVIEW_TOKENS = 1000;
const SAMPLE = 20_000;
const END_CHARACTERS = 300;

function roughTokens(text: string): number {
  const sample = text.slice(0, SAMPLE);
  return Number(Math.ceil((estimateTokens(sample) * text.length) / sample.length).toPrecision(2));
}

/** Logs and reports put their verdict last. */
function ending(text: string, budget: number): string {
  let end = text.slice(characterBoundary(text, Math.max(0, text.length - END_CHARACTERS))).trimEnd();
  while (estimateTokens(end) > budget) end = [...end].slice(10).join("");
  return end.includes("\n") ? end.slice(end.indexOf("\n") + 1) : end;
}

interface PreviewOptions {
  limit: number;
  summary?: string;
  offersScripts: boolean;
}

/** What stands in for an oversized result: its handle, size and shape, how to get more, and how it starts and ends. */
async function preview(handle: string, saved: SavedResult, { limit, summary, offersScripts }: PreviewOptions) {
  const { text } = saved;
  const budget = Math.min(PREVIEW_TOKENS, limit);
  const json = await parseSavedJson(saved, parseForOutline);
  const lines = countLines(text);
  const size = `${text.length} characters in ${lines} ${lines === 1 ? "line" : "lines"}, about ${roughTokens(text)} tokens`;
  const path = json === undefined ? "" : "path (such as a.b[0], a[2:5] or a[*].id), ";
  const head = [
    `handle: ${handle}`,
    summary,
    `The result is too large to show: ${size}.`,
    json !== undefined && `JSON outline: ${outline(json, budget / 4)}`,
    `For more, call read_result with this handle and ${path}grep (a regex, with context lines), tail (a number of lines) or offset.`,
    offersScripts && "In a script, await result(handle) gives all of it.",
  ]
    .filter(Boolean)
    .join("\n");
  const room = Math.max(0, budget - estimateTokens(head) - 30);
  const last = json === undefined ? ending(text, room / 4) : "";
  const cut = endWithin(text, 0, room - estimateTokens(last));
  const start = `--- Its start, up to offset ${cut} ---\n${text.slice(0, cut).replace(/\n$/, "")}`;
  return [head, start, ...(last ? ["--- Its end ---", last] : [])].join("\n");
}

/** Room for the note that goes before a page. */
const NOTE_TOKENS = 100;
const MIN_PAGE_TOKENS = 100;
const LAST_PATHS = { max: 4, ttl: 60_000, ttlAutopurge: true, updateAgeOnGet: true };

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

export function createPaging(deps: CallDeps): Pick<Calls, "page" | "readResult" | "loadResult" | "keepResult"> {
  const savedResults = createSavedResults(deps.store.handovers);
  /** The pages of a path are read one after another, and only the first should pay for the parse. */
  const lastPaths = new LRUCache<SavedResult, { path: string; text: string }>(LAST_PATHS);

  async function atPath(saved: SavedResult, path: string): Promise<string> {
    const last = lastPaths.get(saved);
    if (last?.path === path) return last.text;
    const text = await textAtPath(await parseSavedJson(saved), path);
    lastPaths.set(saved, { path, text });
    return text;
  }

  return {
    async page(caller, result, { reader, summary, wrapper }) {
      if (reader !== "model") return result;
      const limit = deps.config.maxResultTokens;
      const { texts, others } = splitContent(result);
      const { structuredContent: _, ...rest } = result;
      const structured = await structuredTextInSlices(result);
      const parts = structured === undefined ? texts : [...texts, structured];
      if (!exceeds(parts, limit)) return result;
      const saved = { ...joinParts(parts), warnings: others.filter(isWarning) };
      // A sub-agent's calls have a wrapper's class, but it has no wrapper to send a script to.
      const offersScripts = deps.config.scripts.enabled && wrapper !== undefined && !caller.delegation;
      const options = { limit, summary, offersScripts };
      // The call has run and been recorded, so a result that is too large even to save must not pass for its failure.
      return savedResults.put(caller, saved).then(
        async (handle) => ({ ...rest, content: [textBlock(await preview(handle, saved, options)), ...others] }),
        (error: unknown) => errorResult(asGatewayError(error)),
      );
    },

    keepResult: (caller, text, warnings) =>
      savedResults.put(caller, { ...joinParts([text]), warnings: warnings.map((one) => warningBlock(one, {})) }),

    async loadResult(caller, handle) {
      const saved = await savedResults.get(caller, handle);
      return { value: await savedValue(saved), warnings: saved.warnings ?? [] };
    },

    async readResult(caller, query, signal) {
      const { handle, path, offset = 0, tail } = query;
      const saved = await savedResults.get(caller, handle);
      const text = path === undefined ? saved.text : await atPath(saved, path);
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
