import { characterBoundary } from "../../lib/text.js";

/**
 * Token counts without a tokenizer, which takes 270 ms and 65 MB to load. The costs follow how o200k splits text (at
 * words, changes of case, threes of digits and runs of punctuation), and lean high for most text.
 */

const [LOWER, UPPER, DIGIT, SPACE, BREAK, MARK, WIDE] = [0, 1, 2, 3, 4, 5, 6];
const PATTERNS = [/[a-z]/, /[A-Z]/, /\d/, /[ \t]/, /[\r\n]/, /[!-~]/];
const ASCII = Array.from({ length: 128 }, (_, code) => String.fromCharCode(code));
const KINDS = Uint8Array.from(ASCII, (char) => {
  const kind = PATTERNS.findIndex((pattern) => pattern.test(char));
  return kind < 0 ? WIDE : kind;
});
const CONSONANTS = Uint8Array.from(ASCII, (char) => Number(/[b-df-hj-np-tv-xz]/i.test(char)));

/** Tokens for each UTF-16 unit below a code. Scripts that a tokenizer barely knows cost a token for each byte. */
const WIDE_COSTS = [
  [0x370, 1], // Control characters, accented Latin
  [0x700, 0.45], // Greek, Cyrillic, Armenian, Hebrew, Arabic
  [0x900, 2],
  [0xe80, 0.6], // Indic scripts, Thai
  [0x1000, 2],
  [0x1100, 0.7], // Burmese, Georgian
  [0x1e00, 3],
  [0x2070, 1], // Vietnamese, punctuation
  [0x3000, 2], // Symbols
  [0x3100, 0.9], // Kana
  [0x4e00, 3],
  [0xa000, 0.95], // Han
  [0xac00, 3],
  [0xd800, 1], // Hangul
  [0xe000, 1.6], // Halves of emoji
  [0xff00, 3],
] as const;

function wideCost(code: number): number {
  for (const range of WIDE_COSTS) if (code < range[0]) return range[1];
  return 1.5;
}

function scan(text: string, start: number, budget: number): { end: number; tokens: number } {
  let tokens = 0;
  let before = BREAK;
  let run = 0;
  let consonants = 0;
  for (let at = start; at < text.length; at++) {
    const code = text.charCodeAt(at);
    const kind = KINDS[code] ?? WIDE;
    const repeated = code === text.charCodeAt(at - 1);
    run = kind === before || (kind === LOWER && before === UPPER) ? run + 1 : 0;
    consonants = CONSONANTS[code] ? (run > 0 ? consonants : 0) + 1 : 0;
    if (kind === WIDE) tokens += wideCost(code);
    else if (kind === DIGIT) tokens += (run % 3 === 0 ? 1 : 0) + (before === SPACE ? 1 : 0);
    else if (kind === SPACE) tokens += run === 1 ? 1 : repeated ? 0.07 : run > 0 || code === 9 ? 0.5 : 0;
    else if (run === 0) tokens += kind === BREAK && before === MARK ? 0.3 : 1;
    else if (repeated) tokens += 0.2;
    else if (kind === MARK || kind === BREAK) tokens += run < 3 ? 0.25 : 0.7;
    // Long runs of consonants, or of letters, are not words, and split into short pieces.
    else tokens += consonants > 2 ? 0.7 : run > 11 ? 0.5 : kind === UPPER ? 0.3 : run > 4 ? 0.12 : 0;
    if (tokens > budget) return { end: at, tokens };
    before = kind;
  }
  return { end: text.length, tokens };
}

/** Stops counting once it is past `most`. */
export const estimateTokens = (text: string, most = Number.POSITIVE_INFINITY): number => scan(text, 0, most).tokens;

/** Where the text from `start` must end to stay within the budget: after a line, unless that wastes half of it. */
export function endWithin(text: string, start: number, budget: number): number {
  const { end } = scan(text, start, budget);
  if (end === text.length) return end;
  const lines = text.slice(start, end).lastIndexOf("\n") + 1;
  return lines > (end - start) / 2 ? start + lines : characterBoundary(text, end);
}
