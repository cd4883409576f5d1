import { characterBoundary, counted } from "../../lib/text.js";
import { endWithin, estimateTokens } from "./estimate.js";
import { outline } from "./json-path.js";
import { countLines } from "./pages.js";
import { parseSavedJson, type SavedResult } from "./saved-results.js";

const PREVIEW_TOKENS = 1000;
const SAMPLE = 100_000;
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

/** What stands in for an oversized result: its handle, size and shape, how to get more, and how it starts and ends. */
export function preview(handle: string, saved: SavedResult, limit: number, summary: string | undefined): string {
  const { text } = saved;
  const budget = Math.min(PREVIEW_TOKENS, limit);
  const json = parseSavedJson(saved);
  const size = `${text.length} characters in ${counted(countLines(text), "line")}, about ${roughTokens(text)} tokens`;
  const path = json === undefined ? "" : "path (such as a.b[0], a[2:5] or a[*].id), ";
  const head = [
    `handle: ${handle}`,
    summary,
    `The result is too large to show: ${size}.`,
    json !== undefined && `JSON outline: ${outline(json, budget / 4)}`,
    `For more, call read_result with this handle and ${path}grep (a regex, with context lines), tail (a number of lines) or offset.`,
  ]
    .filter(Boolean)
    .join("\n");
  const room = Math.max(0, budget - estimateTokens(head) - 30);
  const last = json === undefined ? ending(text, room / 4) : "";
  const cut = endWithin(text, 0, room - estimateTokens(last));
  const start = `--- Its start, up to offset ${cut} ---\n${text.slice(0, cut).replace(/\n$/, "")}`;
  return [head, start, ...(last ? ["--- Its end ---", last] : [])].join("\n");
}
