/** When two spellings name one server. Spreadsheets add spaces round a name, and macOS may decompose its accents. */
import { groupBy } from "../lib/collections.js";

export const canonicalServerName = (name: string) => name.trim().normalize("NFC");

/** An import asks about each of its servers in one list. */
const byCanonicalName = new WeakMap<object, Map<string, string[]>>();

/**
 * The name under which a server is known, or the canonical one if it is new. A known server keeps its spelling, since
 * its tools' ids, its logins and its history depend on it. `known` must never change.
 */
export function knownServerName(given: string, known: readonly { name: string }[]): string {
  const spellings =
    byCanonicalName.get(known) ??
    groupBy(
      known.map(({ name }) => name),
      canonicalServerName,
    );
  byCanonicalName.set(known, spellings);
  const canonical = canonicalServerName(given);
  const alike = spellings.get(canonical) ?? [];
  if (alike.includes(given)) return given;
  return alike.includes(canonical) ? canonical : (alike[0] ?? canonical);
}

/** The names or patterns in a rule, with the other forms in which their servers may be known. */
export function serverSpellings(names: readonly string[]): string[] {
  return [...new Set(names.flatMap((name) => [name, canonicalServerName(name), name.trim().normalize("NFD")]))];
}
