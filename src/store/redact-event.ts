import type { Secrets } from "../access/credentials/secrets.js";
import type { Asked, UsageEvent } from "../domain/event.js";
import { mapLeaves } from "../lib/json/exact.js";
import { REDACTED, redact } from "../lib/redact.js";

/** The gateway's own identifiers, by which events are joined and counted. */
const IDENTIFIERS = /^(hits|ranks|mode|instance|failed_instances|principal|tenant|account|fingerprint|\w+_ids?)$/;

function redactAsked({ query, steps }: Asked, secrets: readonly string[]): Asked {
  const kept = redact(query, secrets);
  if (kept === query) return { query, steps };
  // A step may hold the end of a secret without the name that marked it, so it keeps only words that the query kept.
  const words = new Set(kept.toLowerCase().match(/[\p{L}\p{N}]+/gu));
  const keptOf = (text: string) =>
    redact(text, secrets).replace(/[\p{L}\p{N}]+/gu, (word) => (words.has(word.toLowerCase()) ? word : REDACTED));
  return { query: kept, steps: steps.map((step) => ({ ...step, text: keptOf(step.text) })) };
}

/** Redacts an event's query and details in place, before the store, learning or a listener sees them. */
export function redactEvent(event: UsageEvent, secrets: Pick<Secrets, "known">): void {
  if (event.asked) event.asked = redactAsked(event.asked, secrets.known());
  const redactLeaf = (leaf: unknown) => (typeof leaf === "string" ? redact(leaf, secrets.known()) : leaf);
  event.detail &&= Object.fromEntries(
    Object.entries(event.detail).map(([key, value]) => [
      key,
      IDENTIFIERS.test(key) ? value : mapLeaves(value, redactLeaf),
    ]),
  );
}
