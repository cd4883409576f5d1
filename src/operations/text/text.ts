/** The pieces of a command's text output. Text is always coloured here, and loses its colours when it is printed. */
import { stripVTControlCharacters } from "node:util";
import pc from "picocolors";
import { stringifyJson } from "../../lib/json/exact.js";

/** A line of text; lines that depend on the terminal's width; or a file's text, which a pipe gets exactly. */
export type Line = string | { fit(width: number): string[] } | { verbatim: string };

/** Control characters but tab and line ends, and the marks that reorder text. A lone CR could overwrite a line. */
const UNSAFE = /\r(?!\n)|[^\P{Cc}\t\n\r]|[\u202a-\u202e\u2066-\u2069]/gu;
/** What JSON allows unescaped, but a terminal would obey or hide. */
const UNSAFE_IN_JSON = /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g;

export const paint = pc.createColors(true);

/** Text from outside, made unable to drive the terminal. */
export const plainText = (text: string) => stripVTControlCharacters(text).replace(UNSAFE, "");

export const oneLine = (text: string) => plainText(text).replace(/\s+/g, " ").trim();

/** Exact JSON that is safe to show. */
export function jsonText(value: unknown, indent = 2): string {
  const escaped = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return stringifyJson(value, indent).replace(UNSAFE_IN_JSON, escaped);
}

export const fileLines = (text: string): Line[] => (text ? [{ verbatim: text.replace(/\n$/, "") }] : []);

/** Blocks of lines, with a blank line between those that have any. */
export function paragraphs(...blocks: Line[][]): Line[] {
  return blocks.filter((block) => block.length > 0).flatMap((block, index) => (index > 0 ? ["", ...block] : block));
}

/** Lines under a heading, or nothing if there are none. */
export const section = (heading: string, lines: Line[]) => (lines.length > 0 ? [paint.bold(heading), ...lines] : []);

/** Sentences that may hold outside text, each made into one safe line. Those that don't apply are left out. */
export const sentences = (...texts: (string | false | null | undefined)[]) =>
  texts.flatMap((text) => (text ? oneLine(text) : []));

/** Labelled values, one a line. Those without a value are left out. */
export function facts(values: Record<string, string | undefined>): string[] {
  const given = Object.entries(values).filter(([, value]) => value);
  const width = Math.max(...given.map(([label]) => label.length));
  return given.map(([label, value = ""]) => `${paint.dim(label.padEnd(width))}  ${oneLine(value)}`);
}

export const figure = (value: number) => value.toLocaleString("en-US");

export const queryCount = (count: number) => `${figure(count)} ${count === 1 ? "query" : "queries"}`;

export function duration(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 1) return `${Math.max(0, Math.floor(ms / 1000))} s`;
  if (minutes < 60) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h` : `${Math.floor(minutes / (24 * 60))} days`;
}

export const timeAgo = (at: number | string) => `${duration(Date.now() - new Date(at).getTime())} ago`;

export const timeLeft = (end: number | string) => duration(new Date(end).getTime() - Date.now());

/** As `2026-01-31 14:05:09`, in the user's time zone. */
export function localTime(at: number | string): string {
  const date = new Date(at);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace("T", " ");
}

const DIFF_COLOURS: Record<string, (line: string) => string> = { "+": paint.green, "-": paint.red, "@": paint.dim };

export const diffLines = (diff: readonly string[]) => diff.map((line) => DIFF_COLOURS[line.charAt(0)]?.(line) ?? line);
