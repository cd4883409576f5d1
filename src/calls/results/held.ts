import { jsonIn } from "../../lib/json/embedded.js";
import type { JsonObject } from "../../lib/json/values.js";

/** A result's text parts, with a line break between each. */
export interface Held {
  text: string;
  /** Where each part that may be JSON starts and ends. */
  spans: (readonly [number, number])[];
  /** Blocks that go with every page. */
  warnings?: JsonObject[];
}

export function joinParts(parts: readonly string[]): Held {
  const spans: Held["spans"] = [];
  let start = 0;
  for (const part of parts) {
    if (/^\s*[[{]/.test(part)) spans.push([start, start + part.length]);
    start += part.length + 1;
  }
  return { text: parts.join("\n"), spans };
}

/** The one part that is JSON, or a list if there are several. It is parsed for each use, so as not to be held twice. */
export function jsonOf({ text, spans }: Held): unknown {
  const values = spans.map(([start, end]) => jsonIn(text.slice(start, end).trim())).filter(Boolean);
  return values.length > 1 ? values : values[0];
}
