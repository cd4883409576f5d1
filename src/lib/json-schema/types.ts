/** JSON Schema's type names, and the other spellings that authors use for them. */

export const JSON_TYPES = new Set<unknown>(["string", "number", "integer", "boolean", "object", "array", "null"]);

/** Type names from programming languages, which generated and handwritten schemas often use. */
const SPELLINGS = Object.entries({
  string: /^(str|string|text|char|uuid|date|datetime)$/,
  integer: /^(u?int\d*|[iu]\d+|integer|long|short|bigint)$/,
  number: /^(number|float\d*|f32|f64|double|decimal|numeric)$/,
  boolean: /^bool(ean)?$/,
  array: /^(array|list|tuple|set)([[<].*)?$|\[\]$/,
  object: /^(object|dict|map|record)([[<].*)?$/,
  null: /^(null|none|nil)$/,
});

/** The JSON Schema type that a name stands for, if it has one clear meaning. */
export function typeNamed(name: unknown): string | undefined {
  if (typeof name !== "string") return undefined;
  if (JSON_TYPES.has(name)) return name;
  const spelling = name.trim().toLowerCase();
  return SPELLINGS.find(([, spellings]) => spellings.test(spelling))?.[0];
}
