/** Reads YAML as leniently as real descriptions need: with merges, repeated keys, and tags of other tools. */
import { CORE_SCHEMA, defineScalarTag, legacyMapTag, load, mergeTag, seqTag } from "js-yaml";

/** Far above what real descriptions use, and far below what would exhaust memory. */
const MAX_VALUES_FROM_ALIASES = 5_000_000;
const MAX_DEPTH = 500;
/** YAML forbids these, and descriptions with badly decoded text have them. */
const CONTROL_CHARACTERS = /[^\P{Cc}\t\n\r\x85]/gu;

const ANY_TAG = { tagName: "", matchByTagPrefix: true, identify: () => false };
// `legacyMapTag` accepts a mapping as a key, which is what an unquoted `{{placeholder}}` is.
const schema = CORE_SCHEMA.withTags(
  mergeTag,
  legacyMapTag,
  defineScalarTag("", { ...ANY_TAG, resolve: (text) => text }),
  { ...seqTag, ...ANY_TAG },
  { ...legacyMapTag, ...ANY_TAG },
);

/** How many values there would be if each alias were written out. */
function expandedSize(value: unknown, sizes: Map<object, number>): number {
  if (typeof value !== "object" || value === null) return 1;
  let size = sizes.get(value);
  if (size !== undefined) return size;
  size = 1;
  sizes.set(value, size);
  for (const item of Object.values(value)) size += expandedSize(item, sizes);
  sizes.set(value, size);
  return size;
}

export function parseYaml(text: string): unknown {
  const options = { schema, json: true, maxDepth: MAX_DEPTH, maxTotalMergeKeys: MAX_VALUES_FROM_ALIASES };
  const document = load(text.replace(CONTROL_CHARACTERS, "\ufffd"), options);
  // A few aliases of aliases can stand for billions of values, so counting the aliases would not bound the work.
  if (expandedSize(document, new Map()) > text.length + MAX_VALUES_FROM_ALIASES) {
    throw new Error(`its aliases stand for more than ${MAX_VALUES_FROM_ALIASES} values`);
  }
  return document;
}
