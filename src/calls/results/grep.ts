/** Searches a saved result with a regex, in time that is linear in its length. */
import { setImmediate } from "node:timers/promises";
import type { RE2JS } from "re2js";
import { GatewayError, messageOf } from "../../lib/errors.js";
import { characterBoundary, counted } from "../../lib/text.js";
import type { ResultQuery } from "../api.js";
import { endWithin, estimateTokens } from "./estimate.js";
import { type Excerpt, endOfLine, lineAt, startOfLine } from "./pages.js";

/** A longer line is shown as an excerpt round each match. */
const LONG_LINE = 500;
/** How far an excerpt reaches to each side of the start of its match. */
const EXCERPT_RADIUS = 150;

/** Time is linear in the text, but also in the pattern, whose counted repeats are written out. */
const MAX_PROGRAM = 1200;
/** A long line is searched in overlapping windows, so that other work can run between them. */
const WINDOW = 4096;
const OVERLAP = 2048;
const TURN_MS = 10;
const DEADLINE_MS = 5000;

interface Match {
  line: number;
  /** Where its line starts and ends. */
  start: number;
  end: number;
  at: number;
}

/** A pattern with no capitals ignores case. One that is not a regex, such as `foo(`, is taken as plain text. */
async function compilePattern(pattern: string): Promise<{ regex: RE2JS; problem?: string }> {
  const { RE2JS } = await import("re2js");
  const flags = /\p{Lu}/u.test(pattern.replace(/\\./g, "")) ? 0 : RE2JS.CASE_INSENSITIVE;
  let regex: RE2JS;
  try {
    regex = RE2JS.compile(RE2JS.translateRegExp(pattern), flags);
  } catch (error) {
    return { regex: RE2JS.compile(RE2JS.quote(pattern), flags), problem: messageOf(error).slice(0, 120) };
  }
  if (regex.programSize() <= MAX_PROGRAM) return { regex };
  throw new GatewayError("request_invalid", '"grep" is too complex.', { hint: "Use smaller counts in its repeats." });
}

/** Reports each match, with the place where it ends. Gives where it stopped, if its time ran out. */
async function findMatches(
  text: string,
  { regex, offset, signal }: { regex: RE2JS; offset: number; signal?: AbortSignal },
  report: (match: Match, to: number) => void,
): Promise<number | undefined> {
  const began = performance.now();
  let turn = began;
  let line = lineAt(text, offset);
  let start = startOfLine(text, offset);
  let end = endOfLine(text, offset);
  let lastLine = 0;
  /** Where a window's edge cut a match short. One that starts there is the rest of it. */
  let cutAt = -1;
  for (let from = offset; from < text.length; ) {
    // The character before the window is kept, so that ^ and \b don't match at its edge.
    const left = Math.max(start, from - 1);
    const right = Math.min(text[end - 1] === "\r" ? end - 1 : end, from + WINDOW + OVERLAP);
    const window = text.slice(left, right);
    const last = right >= end - 1;
    let next = last ? end + 1 : characterBoundary(text, from + WINDOW);
    const matcher = from <= right && regex.test(window) ? regex.matcher(window) : undefined;
    if (matcher?.find(from - left) && left + matcher.start() < next) {
      const [at, to] = [left + matcher.start(), left + matcher.end()];
      // An empty match, as of ^, says only that its line matches.
      if (at !== cutAt && (to > at || line !== lastLine)) report({ line, start, end, at }, to);
      lastLine = line;
      cutAt = to === right && !last ? to : -1;
      next = to > at ? to : to + ((text.codePointAt(to) ?? 0) > 0xffff ? 2 : 1);
      if (next >= end) next = end + 1;
    }
    from = next;
    if (from > end) [line, start, end] = [line + 1, from, endOfLine(text, from)];

    if (performance.now() - turn < TURN_MS) continue;
    await setImmediate();
    turn = performance.now();
    if (signal?.aborted) throw new GatewayError("cancelled", "The search was cancelled.");
    if (turn - began > DEADLINE_MS && from < text.length) return from;
  }
  return undefined;
}

/** A search that finds more than this needs narrowing more than it needs reading. */
const MAX_TOKENS = 4000;
const MAX_KEPT = 2000;

function row(text: string, { line, start, end, at }: Match, mark: ":" | "-"): string {
  if (end - start <= LONG_LINE) return `${line}${mark}${text.slice(start, end).replace(/\r$/, "")}`;
  const from = characterBoundary(text, Math.max(start, at - EXCERPT_RADIUS));
  const to = characterBoundary(text, Math.min(end, from + 2 * EXCERPT_RADIUS));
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
): Promise<Excerpt> {
  const { regex, problem } = await compilePattern(pattern);
  // One for each row, which is a line or an excerpt of a long one, with the count of the matches in it.
  let matches: (Match & { count: number })[] = [];
  let current: (typeof matches)[number] | undefined;
  let total = 0;
  const stopped = await findMatches(text, { regex, offset, signal }, (match, to) => {
    total++;
    const isShort = match.end - match.start <= LONG_LINE;
    if (current?.line === match.line && (isShort || to < current.at + EXCERPT_RADIUS)) return void current.count++;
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
