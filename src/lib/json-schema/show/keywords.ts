/** Gives each keyword a value that the draft-07 and 2020-12 meta-schemas both accept. A good value is kept as it is. */
import { exactDigits } from "../../json/exact.js";
import { canonicalJson } from "../../json/fingerprint.js";
import { isJsonObject } from "../../json/values.js";
import { JSON_TYPES, typeNamed } from "../types.js";

/** Undefined leaves the keyword out. */
type Mend = (value: unknown) => unknown;

export const ANCHOR = /^[A-Za-z_][-\w.]*$/;

const sameIfWhole = (list: unknown[], kept: unknown[]) => (kept.length === list.length ? list : kept);

const text: Mend = (value) => (typeof value === "string" && exactDigits(value) === undefined ? value : undefined);

const flag: Mend = (value) => (typeof value === "boolean" ? value : undefined);

function numberThat(fits: (value: number) => boolean): Mend {
  return (value) => {
    if (exactDigits(value) !== undefined) return value;
    const number = typeof value === "string" && value.trim() !== "" ? Number(value) : value;
    return typeof number === "number" && Number.isFinite(number) && fits(number) ? number : undefined;
  };
}

const bound = numberThat(() => true);
const count = numberThat((value) => Number.isInteger(value) && value >= 0);

export function mendNames(value: unknown): unknown[] | undefined {
  if (!Array.isArray(value)) return typeof value === "string" ? [value] : undefined;
  return sameIfWhole(value, [...new Set(value.filter(text))]);
}

function mendType(value: unknown): unknown {
  if (JSON_TYPES.has(value)) return value;
  if (!Array.isArray(value)) return typeNamed(value);
  const types = [...new Set(value.map((name) => typeNamed(name ?? "null")))];
  if (types.length === 0 || types.includes(undefined)) return undefined;
  return types.length === value.length && types.every((type, at) => type === value[at]) ? value : types;
}

function mendChoices(value: unknown): unknown {
  if (!Array.isArray(value) || value.length === 0) return undefined;
  const keyOf = (choice: unknown) => (typeof choice === "string" ? `'${choice}` : canonicalJson(choice));
  return sameIfWhole(value, [...new Map(value.map((choice) => [keyOf(choice), choice])).values()]);
}

function compiles(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern, "u"));
  } catch {
    return false;
  }
}

const PYTHON_FORMS: Record<string, string> = { "\\A": "^", "\\Z": "$", "\\z": "$", "(?P<": "(?<", "\\-": "\\x2d" };

/** Clients compile patterns in Unicode mode, which refuses needless escapes and Python's forms. */
export function mendPattern(value: unknown): string | undefined {
  if (typeof value !== "string") return undefined;
  if (compiles(value)) return value;
  const rewritten = value.replace(
    /\\.|\(\?P</g,
    (form) => PYTHON_FORMS[form] ?? (/^\\[ !"#%&',:;<=>@_`~]/.test(form) ? form.slice(1) : form),
  );
  return compiles(rewritten) ? rewritten : undefined;
}

function mendDependents(value: unknown): unknown {
  const fits = isJsonObject(value) && Object.values(value).every((names) => mendNames(names) === names);
  return fits ? value : undefined;
}

const anchor: Mend = (value) => (typeof value === "string" && ANCHOR.test(value) ? value : undefined);
const each = (keywords: string, mend: Mend) => keywords.split(" ").map((keyword) => [keyword, mend] as const);

export const VALUE_MENDERS = new Map<string, Mend>([
  ...each("title description format $comment $ref $schema $dynamicRef contentEncoding contentMediaType", text),
  ...each("uniqueItems readOnly writeOnly deprecated nullable", flag),
  ...each("minimum maximum exclusiveMinimum exclusiveMaximum", bound),
  ...each("minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains", count),
  ...each("$anchor $dynamicAnchor", anchor),
  // Ajv, which clients use, refuses `id`, and answers with a promise for `$async`.
  ...each("id $async $recursiveAnchor $vocabulary", () => undefined),
  ["$id", (value) => (typeof value === "string" && /^[^#]*#?$/.test(value) ? value : undefined)],
  ["multipleOf", numberThat((value) => value > 0)],
  ["type", mendType],
  ["enum", mendChoices],
  ["required", mendNames],
  ["dependentRequired", mendDependents],
  ["pattern", mendPattern],
  ["examples", (value) => (Array.isArray(value) ? value : value === null ? undefined : [value])],
]);
