/** Text from servers and callers, made fit for either database. */
import { fingerprintText } from "../lib/json/fingerprint.js";

/** PostgreSQL indexes rows of up to 2,704 bytes, and a key has up to four parts that come from outside. */
const LONGEST_KEY_BYTES = 512;
const KEPT_OF_LONG_KEY = 100;

/**
 * For every bound value. PostgreSQL refuses NUL, and SQLite's driver reads only up to it, so it becomes U+FFFD, as a
 * lone surrogate does in both drivers. JSON escapes both, and so loses nothing.
 */
export function storable(value: unknown): unknown {
  return typeof value === "string" && value.includes("\0") ? value.replaceAll("\0", "\uFFFD") : value;
}

/** For a part of a key whose length nothing bounds, such as a JWT's subject. A long one ends in its fingerprint. */
export function asKey(given: string): string {
  const text = String(storable(given));
  if (Buffer.byteLength(text) <= LONGEST_KEY_BYTES) return text;
  return `${text.slice(0, KEPT_OF_LONG_KEY)}…${fingerprintText(text)}`;
}
