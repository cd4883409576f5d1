import { fingerprintText } from "../../../lib/json/fingerprint.js";
import { textAt } from "../read/description.js";
import type { Entry } from "./operations.js";

const words = (text: string) => text.replace(/[^\p{L}\p{N}]+/gu, "_").replace(/^_|_$/g, "");
const routeName = ({ method, path }: Entry) => words(`${method.toLowerCase()} ${path.replaceAll("{", " by ")}`);

function ownName(entry: Entry): string {
  const id = textAt(entry.operation.operationId) ?? "";
  return /^[\w-]+$/.test(id) ? id : words(id) || routeName(entry);
}

/** All that share a name give it up, so that reordering a description never moves a name to another operation. */
function setApart(named: Map<Entry, string>, longer: (entry: Entry, name: string) => string): void {
  const uses = new Map<string, number>();
  for (const name of named.values()) uses.set(name, (uses.get(name) ?? 0) + 1);
  for (const [entry, name] of named) if (uses.get(name) !== 1) named.set(entry, longer(entry, name));
}

export function nameOperations(entries: Entry[]): Map<Entry, string> {
  const named = new Map(entries.map((entry) => [entry, ownName(entry)]));
  setApart(named, (entry, name) => (name === routeName(entry) ? name : `${name}_${routeName(entry)}`));
  setApart(named, ({ method, path }, name) => `${name}_${fingerprintText(method + path).slice(0, 6)}`);
  return named;
}

/** Hands out the names of one tool's arguments. A name that is taken gets its location in front. */
export class ArgumentNames {
  private readonly taken = new Set<string>();

  take(name: string, location: string): string {
    // Some model providers refuse a whole request over one property named like `$filter` or `page[size]`.
    let argument = name.replace(/[^\w.-]+/g, "_").replace(/^_|_$/g, "") || location;
    if (/^[\w.-]+$/.test(name)) argument = name;
    while (this.taken.has(argument)) argument = `${location}_${argument}`;
    this.taken.add(argument);
    return argument;
  }
}
