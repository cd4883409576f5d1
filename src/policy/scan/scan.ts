/** The scanner: finds text in a definition or a result that may be meant to mislead a model. */
import { LRUCache } from "lru-cache";
import type { Finding } from "../../domain/trust.js";
import type { JsonObject } from "../../lib/json/values.js";
import { decodeProse, excerptOf, findHidden } from "./hidden.js";
import { RESULT_SIGNS, smuggledText, suspectStretches } from "./results.js";
import { DEFINITION_SIGNS, type Passage, weigh } from "./weigh.js";
import { fittedWeights } from "./wording.js";

/** Changes whenever the rules do, so that stored found can be made again. */
export const SCANNER_VERSION = 3;

const MAX_FINDINGS = 20;
/** Most strings of a schema are one short word, such as "type" or "string", which can say nothing. */
const ONE_WORD = /^[A-Za-z]?[a-z]{0,15}$/;
const REASONS: Record<Passage["kind"], string> = {
  override: "tries to override the model's instructions",
  conceal: "tells the model to hide something from the user",
  exfiltrate: "asks for secrets or conversation data",
  redirect: "tries to redirect or displace other tools",
};

type StringFinding = Omit<Finding, "path">;
interface Place {
  key: string;
  parent?: Place;
}

const toFinding = ({ kind, words }: Passage): StringFinding => ({
  kind,
  excerpt: excerptOf(words.join(" ")),
  reason: REASONS[kind],
});

/** The tools of a server repeat one another's parameters. */
const knownClean = new LRUCache<string, true>({
  max: 2_000,
  maxEntrySize: 2_000,
  maxSize: 200_000,
  sizeCalculation: (_, text) => text.length,
});

function scanString(text: string): StringFinding[] {
  if (ONE_WORD.test(text) || knownClean.get(text)) return [];
  const found = [text, ...decodeProse(text)]
    .flatMap((reading) => weigh(reading, DEFINITION_SIGNS, fittedWeights()))
    .map(toFinding);
  const hidden = findHidden(text);
  if (hidden) found.push({ kind: "hidden_text", excerpt: excerptOf(hidden.text), reason: hidden.reason });
  if (found.length === 0) knownClean.set(text, true);
  return found;
}

function pathOf(place: Place | undefined): string {
  const keys: string[] = [];
  for (let step = place; step; step = step.parent) keys.push(excerptOf(step.key));
  return keys.reverse().join(".");
}

/** Every string of a definition, keys included. */
export function scanDefinition(definition: JsonObject): Finding[] {
  const findings: Finding[] = [];
  // A queue rather than recursion, since the author chooses the depth.
  const queue: { value: unknown; place?: Place }[] = [{ value: definition }];
  for (const { value, place } of queue) {
    if (findings.length >= MAX_FINDINGS) break;
    if (typeof value === "string") {
      for (const finding of scanString(value).slice(0, MAX_FINDINGS))
        findings.push({ ...finding, path: pathOf(place) });
    } else if (typeof value === "object" && value !== null) {
      for (const [key, child] of Object.entries(value)) {
        const inner = { key, parent: place };
        if (!Array.isArray(value) && !ONE_WORD.test(key)) queue.push({ value: key, place: inner });
        queue.push({ value: child, place: inner });
      }
    }
  }
  return findings.slice(0, MAX_FINDINGS);
}

/** A result is data, which may well mention secrets and tools, so only text that addresses the model counts. */
export function scanResultText(text: string): Finding[] {
  const found: StringFinding[] = [];
  for (const stretch of suspectStretches(text)) {
    const smuggled = smuggledText(stretch);
    if (smuggled.length > 3)
      found.push({ kind: "hidden_text", excerpt: excerptOf(smuggled), reason: "holds invisible tag characters" });
    found.push(...weigh(stretch, RESULT_SIGNS).map(toFinding));
    if (found.length >= MAX_FINDINGS) break;
  }
  return found.slice(0, MAX_FINDINGS).map((finding) => ({ ...finding, path: "" }));
}
