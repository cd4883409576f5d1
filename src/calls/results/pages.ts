import { atCharacter } from "../../lib/text.js";
import { endWithin } from "./estimate.js";
import { countLines, lineAt, startOfLine } from "./lines.js";

/** Part of a result, and what it is. */
export interface Reading {
  note: string;
  text: string;
  /** Where to go on from, when there is more. */
  nextOffset?: number;
}

function between(text: string, start: number, end: number): Reading {
  const lines = `lines ${lineAt(text, start)} to ${lineAt(text, Math.max(start, end - 1))} of ${countLines(text)}`;
  const nextOffset = end < text.length ? end : undefined;
  const next = nextOffset === undefined ? "This is the end." : `Next offset: ${nextOffset}.`;
  return {
    note: `Characters ${start} to ${end} of ${text.length}, ${lines}. ${next}`,
    text: text.slice(start, end),
    nextOffset,
  };
}

export function page(text: string, offset: number, budget: number): Reading {
  const start = atCharacter(text, offset);
  return between(text, start, endWithin(text, start, budget));
}

/** The last lines. If they don't fit, it is their end that is kept. */
export function lastLines(text: string, count: number, budget: number): Reading {
  let start = text.length;
  for (let taken = 0; taken < count && start > 0; taken++) start = startOfLine(text, start - 1);
  const wanted = start;
  for (let end = endWithin(text, start, budget); end < text.length; end = endWithin(text, start, budget)) {
    start = atCharacter(text, Math.max(text.length - (end - start), start + Math.ceil((end - start) / 20) + 1));
  }
  if (start === wanted) return between(text, start, text.length);
  const nextLine = text.indexOf("\n", start - 1) + 1;
  const reading = between(text, nextLine > 0 && nextLine < text.length ? nextLine : start, text.length);
  return { ...reading, note: `${reading.note} No more fits: the lines asked for start at offset ${wanted}.` };
}
