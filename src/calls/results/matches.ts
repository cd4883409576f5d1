import { setImmediate } from "node:timers/promises";
import type { RE2JS } from "re2js";
import { GatewayError, messageOf } from "../../lib/errors.js";
import { atCharacter } from "../../lib/text.js";
import { endOfLine, lineAt, startOfLine } from "./lines.js";

/** A longer line is shown as an excerpt round each match. */
export const LONG_LINE = 500;
/** How far an excerpt reaches to each side of the start of its match. */
export const REACH = 150;

/** Time is linear in the text, but also in the pattern, whose counted repeats are written out. */
const MAX_PROGRAM = 1200;
/** A long line is searched in overlapping windows, so that other work can run between them. */
const WINDOW = 4096;
const OVERLAP = 2048;
const TURN_MS = 10;
const DEADLINE_MS = 5000;

export interface Match {
  line: number;
  /** Where its line starts and ends. */
  start: number;
  end: number;
  at: number;
}

/** A pattern with no capitals ignores case. One that is not a regex, such as `foo(`, is taken as plain text. */
export async function compilePattern(pattern: string): Promise<{ regex: RE2JS; problem?: string }> {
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
export async function findMatches(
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
    let next = last ? end + 1 : atCharacter(text, from + WINDOW);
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
