import { stringifyJson } from "../../lib/json/exact.js";
import { io } from "../surroundings.js";
import { plainText } from "./text.js";

/** What JSON allows unescaped, but a terminal would obey or hide. */
const UNSEEN = /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g;

/** Exact JSON that is safe to show. */
export function jsonText(value: unknown, indent = 2): string {
  return stringifyJson(value, indent).replace(
    UNSEEN,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** A file's text, to be printed: exact in a pipe, and harmless on a terminal. */
export function fileLines(text: string): string[] {
  return text ? [(io().stdout.isTTY ? plainText(text) : text).replace(/\n$/, "")] : [];
}

export function printLines(lines: readonly string[]): void {
  if (lines.length > 0) io().stdout.write(`${lines.join("\n")}\n`);
}

export function printJson(value: unknown): void {
  printLines([jsonText(value)]);
}
