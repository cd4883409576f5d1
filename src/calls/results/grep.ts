import { atCharacter } from "../../lib/text.js";
import type { ResultQuery } from "../api.js";
import { endWithin, estimateTokens } from "./estimate.js";
import { counted, endOfLine, startOfLine } from "./lines.js";
import { compilePattern, findMatches, LONG_LINE, type Match, REACH } from "./matches.js";
import type { Reading } from "./pages.js";

/** A search that finds more than this needs narrowing more than it needs reading. */
const MAX_TOKENS = 4000;
const MAX_KEPT = 2000;

function row(text: string, { line, start, end, at }: Match, mark: ":" | "-"): string {
  if (end - start <= LONG_LINE) return `${line}${mark}${text.slice(start, end).replace(/\r$/, "")}`;
  const from = atCharacter(text, Math.max(start, at - REACH));
  const to = atCharacter(text, Math.min(end, from + 2 * REACH));
  return `${line}${mark}(offset ${from}) ${from > start ? "…" : ""}${text.slice(from, to)}${to < end ? "…" : ""}`;
}

/** Up to `count` lines on one side of a match, the nearest first, stopping short of the line `bound`. */
function neighbours(text: string, match: Match, step: 1 | -1, count: number, bound: number): Match[] {
  const found: Match[] = [];
  let { line, start, end } = match;
  while (found.length < count && (bound - line) * step > 1 && (step > 0 ? end + 1 < text.length : start > 0)) {
    start = step > 0 ? end + 1 : startOfLine(text, start - 1);
    end = endOfLine(text, start);
    line += step;
    found.push({ line, start, end, at: start });
  }
  return found;
}

/** Each match with its context, as grep -n shows them, and no line twice. */
function group(text: string, matches: Match[], index: number, context: number): string {
  const [previous, match, next] = [matches[index - 1], matches[index] as Match, matches[index + 1]];
  const shownTo = previous ? previous.line + context : 0;
  const before = neighbours(text, match, -1, context, shownTo).reverse();
  const after = neighbours(text, match, 1, context, next?.line ?? Number.POSITIVE_INFINITY);
  const gap = context > 0 && previous && match.line - context > shownTo + 1 ? ["--"] : [];
  const around = (lines: Match[]) => lines.map((line) => row(text, line, "-"));
  return [...gap, ...around(before), row(text, match, ":"), ...around(after)].join("\n");
}

/** The first matches from an offset that fit the budget or, with `tail`, the last. */
export async function grep(
  text: string,
  { grep: pattern = "", offset = 0, context = 0, tail }: ResultQuery,
  limit: number,
  signal?: AbortSignal,
): Promise<Reading> {
  const { regex, problem } = await compilePattern(pattern);
  // One for each row, which is a line or an excerpt of a long one, with the count of the matches in it.
  let matches: (Match & { count: number })[] = [];
  let current: (typeof matches)[number] | undefined;
  let total = 0;
  const stopped = await findMatches(text, { regex, offset, signal }, (match, to) => {
    total++;
    const isShort = match.end - match.start <= LONG_LINE;
    if (current?.line === match.line && (isShort || to < current.at + REACH)) return void current.count++;
    current = { ...match, count: 1 };
    if (tail || matches.length < MAX_KEPT) matches.push(current);
    if (matches.length > 2 * MAX_KEPT) matches = matches.slice(-MAX_KEPT);
  });
  if (tail) matches = matches.slice(-tail);

  let left = Math.min(limit, MAX_TOKENS);
  const groups: string[] = [];
  while (groups.length < matches.length) {
    const index = tail ? matches.length - 1 - groups.length : groups.length;
    const lines = group(text, matches, index, context);
    const cost = estimateTokens(lines, left) + 1;
    if (cost > left) {
      const alone = row(text, matches[index] as Match, ":");
      if (groups.length === 0) groups.push(alone.slice(0, endWithin(alone, 0, left)));
      break;
    }
    left -= cost;
    groups.push(lines);
  }

  const nextOffset = (tail ? undefined : matches[groups.length]?.at) ?? stopped;
  const shown = (tail ? matches.slice(-groups.length) : matches.slice(0, groups.length)).reduce(
    (sum, { count }) => sum + count,
    0,
  );
  const found = total === 1 ? "1 match" : `${total} matches`;
  const notes = [
    problem && `The pattern was taken as plain text, since it is not an RE2 regex (${problem}).`,
    stopped !== undefined && `The search ran out of time after ${counted(stopped - offset, "character")}.`,
    shown < total ? `${found}; these are the ${tail ? "last" : "first"} ${shown}.` : `${found}.`,
    nextOffset !== undefined && `Next offset: ${nextOffset}.`,
  ];
  return { note: notes.filter(Boolean).join(" "), text: (tail ? groups.reverse() : groups).join("\n"), nextOffset };
}
