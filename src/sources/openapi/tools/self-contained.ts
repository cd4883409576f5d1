/** Makes a tool's schema self-contained, by writing out the schemas that it refers to. */
import { isJsonObject, type JsonObject, nestsDeeper } from "../../../lib/json/values.js";
import { LIMITS, overNesting } from "../../../lib/limits.js";
import { type Converted, SchemaRef, type Schemas } from "./schemas.js";

/** In some descriptions every type leads to every other. Those farthest from the arguments are left unspecified. */
const MAX_REFERENCED_LENGTH = 40_000;
const MAX_REFERENCE_DEPTH = 10;
/** Repeating this much is no longer than referring to it. */
const SHORT_LENGTH = 120;

interface Measure {
  length: number;
  references: string[];
}
const measures = new WeakMap<Converted, Measure>();

function measure(schema: Converted): Measure {
  const known = measures.get(schema);
  if (known) return known;
  // A YAML alias can make a default or an enum contain itself.
  if (nestsDeeper(schema, LIMITS.definitionNesting))
    throw new Error(`a schema is ${overNesting(LIMITS.definitionNesting)}`);
  const references: string[] = [];
  const { length } = JSON.stringify(schema, (_, value) => {
    if (value instanceof SchemaRef) references.push(value.reference);
    return value;
  });
  measures.set(schema, { length, references });
  return { length, references };
}

/** How often each referenced schema that fits is used, nearest first. */
function countUses(root: JsonObject, schemas: Schemas): Map<string, number> {
  const uses = new Map<string, number>();
  let room = MAX_REFERENCED_LENGTH;
  let level = measure(root).references;
  for (let depth = 0; level.length > 0; depth++) {
    level = level.flatMap((reference) => {
      const before = uses.get(reference) ?? 0;
      const { length, references } = measure(schemas.at(reference));
      if (before === 0 && (length > room || depth >= MAX_REFERENCE_DEPTH)) return [];
      uses.set(reference, before + 1);
      if (before > 0) return [];
      room -= length;
      return references;
    });
  }
  return uses;
}

/** Writes each referenced schema in place, or under `$defs` if it is used again, as every circular one is. */
export function selfContained(root: JsonObject, schemas: Schemas): JsonObject {
  const uses = countUses(root, schemas);
  const names = new Map<string, string>();

  function nameFor(reference: string): string {
    let name = names.get(reference) ?? reference.replace(/.*\//s, "").replace(/[^\w.-]/g, "_");
    if (names.has(reference)) return name;
    while (!name || [...names.values()].includes(name)) name += "_";
    names.set(reference, name);
    return name;
  }

  function referenced(reference: string): unknown {
    const target = schemas.at(reference);
    const count = uses.get(reference);
    if (!count) return target instanceof SchemaRef || !target.type ? {} : { type: target.type };
    const { length, references } = measure(target);
    const inPlace = count === 1 || (references.length === 0 && length <= SHORT_LENGTH);
    return inPlace ? write(target) : { $ref: `#/$defs/${nameFor(reference)}` };
  }

  function write(node: unknown): unknown {
    if (node instanceof SchemaRef) return Object.assign({}, referenced(node.reference), write(node.beside));
    if (Array.isArray(node)) return node.map(write);
    return isJsonObject(node) ? Object.fromEntries(Object.entries(node).map(([key, one]) => [key, write(one)])) : node;
  }

  const schema = write(root) as JsonObject;
  const definitions: [string, unknown][] = [];
  // Writing one may name more, which the iteration then reaches.
  for (const [reference, name] of names) definitions.push([name, write(schemas.at(reference))]);
  return definitions.length > 0 ? { ...schema, $defs: Object.fromEntries(definitions) } : schema;
}
