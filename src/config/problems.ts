/** How a fault in the config is described, and how a misspelt key is recognised. */
import { distance } from "fastest-levenshtein";
import type { z } from "zod";
import { getOrAdd } from "../lib/collections.js";
import type { KeyPath } from "./document.js";

/** What an entry needs and the gateway lacks: environment variables, or a named secret. */
export type MissingValue = { variables: readonly string[] } | { secret: string };

/** A fault that puts one part of the config out of use, and leaves the rest working. */
export class EntryProblem extends Error {
  constructor(
    message: string,
    readonly missing?: MissingValue,
  ) {
    super(message);
  }
}

export function describeIssue({ path, message }: Pick<z.core.$ZodIssue, "path" | "message">): string {
  const cause = message.replace(/^Invalid (input|option): /, "").replace("expected record", "expected object");
  return path.length === 0 ? cause : `${describePath(path)} is invalid: ${cause}`;
}

export function describePath(path: KeyPath): string {
  return JSON.stringify(path.map(String).join("."));
}

/** Turns off Zod's compiled parsers, which cost more at start-up than they save on a config's few entries. */
export const PARSED_ONCE = { jitless: true };

/** A schema that has been used this often is compiled after all, as there may be thousands of entries to come. */
const USES_BEFORE_COMPILING = 50;
const uses = new WeakMap<z.ZodType, number>();

export function parseEntry<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const used = uses.get(schema) ?? 0;
  uses.set(schema, used + 1);
  const result = schema.safeParse(value, used < USES_BEFORE_COMPILING ? PARSED_ONCE : undefined);
  if (result.success) return result.data;
  throw new EntryProblem(result.error.issues.map(describeIssue).join("; "));
}

/** A key without its case and separators, so that `denyTools` and `deny_tools` compare equal. */
export function normalizeKey(key: string): string {
  return key.toLowerCase().replace(/[\s_-]/g, "");
}

/** By list of known keys. A thousand entries repeat a few keys, and each is compared with all that it might mean. */
const farFromAll = new WeakMap<readonly string[], Set<string>>();
const MAX_REMEMBERED_KEYS = 200;

/** The known key of which an unknown one is probably a misspelling. */
export function nearMiss(key: string, known: readonly string[]): string | undefined {
  const far = getOrAdd(farFromAll, known, () => new Set<string>());
  if (far.has(key) || known.includes(key)) return undefined;
  const meant = nearestKey(key, known);
  if (!meant && far.size < MAX_REMEMBERED_KEYS) far.add(key);
  return meant;
}

function nearestKey(key: string, known: readonly string[]): string | undefined {
  const folded = normalizeKey(key);
  const letters = (text: string) => [...text].sort().join("");
  return known.find((candidate) => {
    const target = normalizeKey(candidate);
    const edits = distance(folded, target);
    if (target.endsWith("y") && distance(folded, `${target.slice(0, -1)}ies`) <= 1) return true;
    // Two edits would turn one short word into another, unless they only swap letters.
    return edits <= 1 || (edits === 2 && (target.length >= 9 || letters(folded) === letters(target)));
  });
}

export function misspellings(keys: string[], known: readonly string[]): { key: string; message: string }[] {
  return keys.flatMap((key) => {
    const meant = nearMiss(key, known);
    return meant ? [{ key, message: `${JSON.stringify(key)} is ignored. Did you mean "${meant}"?` }] : [];
  });
}
