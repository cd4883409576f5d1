/** Reads a saved result by position: a page from an offset, or its last lines. */
import { characterBoundary } from "../../lib/text.js";
import { endWithin } from "./estimate.js";

/** The number of the line that holds a position, from 1. */
export function lineAt(text: string, position: number): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < position; at = text.indexOf("\n", at + 1)) line++;
  return line;
}

/** A final line break ends the last line, and starts no other. */
export const countLines = (text: string): number => lineAt(text, text.length - 1);

export const startOfLine = (text: string, at: number): number => (at > 0 ? text.lastIndexOf("\n", at - 1) + 1 : 0);

export function endOfLine(text: string, at: number): number {
  const end = text.indexOf("\n", at);
  return end < 0 ? text.length : end;
}

/** Part of a result, and what it is. */
export interface Excerpt {
  note: string;
  text: string;
  /** Where to go on from, when there is more. */
  nextOffset?: number;
}

function between(text: string, start: number, end: number): Excerpt {
  const lines = `lines ${lineAt(text, start)} to ${lineAt(text, Math.max(start, end - 1))} of ${countLines(text)}`;
  const nextOffset = end < text.length ? end : undefined;
  const next = nextOffset === undefined ? "This is the end." : `Next offset: ${nextOffset}.`;
  return {
    note: `Characters ${start} to ${end} of ${text.length}, ${lines}. ${next}`,
    text: text.slice(start, end),
    nextOffset,
  };
}

export function pageFrom(text: string, offset: number, budget: number): Excerpt {
  const start = characterBoundary(text, offset);
  return between(text, start, endWithin(text, start, budget));
}

/** The last lines. If they don't fit, it is their end that is kept. */
export function lastLines(text: string, count: number, budget: number): Excerpt {
  let start = text.length;
  for (let taken = 0; taken < count && start > 0; taken++) start = startOfLine(text, start - 1);
  const wanted = start;
  for (let end = endWithin(text, start, budget); end < text.length; end = endWithin(text, start, budget)) {
    start = characterBoundary(text, Math.max(text.length - (end - start), start + Math.ceil((end - start) / 20) + 1));
  }
  if (start === wanted) return between(text, start, text.length);
  const nextLine = text.indexOf("\n", start - 1) + 1;
  const reading = between(text, nextLine > 0 && nextLine < text.length ? nextLine : start, text.length);
  return { ...reading, note: `${reading.note} No more fits: the lines asked for start at offset ${wanted}.` };
}
