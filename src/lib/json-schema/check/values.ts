/** The keywords that look at one value. */
import { exactDigits, stringifyJson, withRoundedNumbers } from "../../json/exact.js";
import { isJsonObject, type JsonObject } from "../../json/values.js";
import { JSON_TYPES } from "../types.js";
import type { Validation } from "./run.js";

const MAX_CHOICES_SHOWN = 50;
const CHARACTERS_A_STEP = 32;

/** A number too long for a double is compared rounded, and a tie is then left to the server. */
function asNumber(value: unknown): number | undefined {
  if (typeof value === "number") return value;
  return exactDigits(value) === undefined ? undefined : Number(withRoundedNumbers(value));
}

function isOfType(value: unknown, type: unknown): boolean {
  if (type === "string") return typeof value === "string" && exactDigits(value) === undefined;
  if (type === "number") return asNumber(value) !== undefined;
  if (type === "integer") return Number.isInteger(asNumber(value));
  if (type === "boolean") return typeof value === "boolean";
  if (type === "array") return Array.isArray(value);
  return type === "null" ? value === null : isJsonObject(value);
}

export function checkType({ type }: JsonObject, value: unknown, run: Validation): void {
  const types: unknown[] = Array.isArray(type) ? type : [type];
  if (types.length === 0 || types.length > JSON_TYPES.size || !types.every((name) => JSON_TYPES.has(name)))
    run.markUnchecked();
  else if (!types.some((name) => isOfType(value, name))) run.fail(`must be ${types.join(" or ")}`);
}

function mayEqual(a: unknown, b: unknown, run: Validation): boolean {
  if (a === b) return true;
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) {
    const tie = asNumber(a) !== undefined && asNumber(a) === asNumber(b);
    if (tie) run.markUnchecked();
    return tie;
  }
  const [keys, others] = [Object.keys(a), Object.keys(b)];
  run.charge(keys.length + others.length);
  if (Array.isArray(a) !== Array.isArray(b) || keys.length !== others.length) return false;
  return keys.every((key) => Object.hasOwn(b, key) && mayEqual(Reflect.get(a, key), Reflect.get(b, key), run));
}

function shown(value: unknown, run: Validation): string {
  const text = stringifyJson(value);
  run.charge(text.length / CHARACTERS_A_STEP);
  return text;
}

export function checkEnum({ enum: choices }: JsonObject, value: unknown, run: Validation): void {
  if (!Array.isArray(choices) || choices.length === 0) run.markUnchecked();
  else if (run.spend(choices.length / 8) && !choices.includes(value)) {
    if (choices.some((choice) => !run.spend(1) || mayEqual(value, choice, run))) return;
    const more = choices.length - MAX_CHOICES_SHOWN;
    run.fail(`must be one of ${shown(choices.slice(0, MAX_CHOICES_SHOWN), run)}${more > 0 ? ` or ${more} more` : ""}`);
  }
}

export function checkConst(schema: JsonObject, value: unknown, run: Validation): void {
  if (!mayEqual(value, schema.const, run)) run.fail(`must be ${shown(schema.const, run)}`);
}

/** Checks `minimum` and its kin. `side` is 1 for a lower bound and -1 for an upper. */
export function boundCheck(keyword: string, exclusive: string, side: 1 | -1) {
  return (schema: JsonObject, value: unknown, run: Validation): void => {
    const number = asNumber(value);
    if (number === undefined) return;
    const limit = asNumber(schema[keyword]);
    const strict = keyword === exclusive || (run.document.draft === 4 && schema[exclusive] === true);
    const roundedTie = number === limit && (typeof value === "string" || typeof schema[keyword] === "string");
    if (limit === undefined || roundedTie) run.markUnchecked();
    else if (number === limit ? strict : number * side < limit * side) {
      run.fail(`must be ${side > 0 ? ">" : "<"}${strict ? "" : "="} ${stringifyJson(schema[keyword])}`);
    }
  };
}

export function checkMultiple({ multipleOf }: JsonObject, value: unknown, run: Validation): void {
  if (asNumber(value) === undefined) return;
  if (typeof value !== "number" || typeof multipleOf !== "number" || multipleOf <= 0) run.markUnchecked();
  else {
    const times = value / multipleOf;
    // In binary, 19.99 is not quite a multiple of 0.01.
    const slack = Math.max(1e-9, Math.abs(times) * 1e-14);
    if (Math.abs(times - Math.round(times)) > slack) run.fail(`must be a multiple of ${multipleOf}`);
  }
}

export function checkPattern({ pattern }: JsonObject, value: unknown, run: Validation): void {
  if (typeof value !== "string" || exactDigits(value) !== undefined) return;
  if (run.matches(pattern, value) === false) run.fail(`must match the pattern ${pattern}`);
}

/** The least and the most that a server could count, or undefined for a value of another type. */
type Measure = (value: unknown, run: Validation) => [number, number] | undefined;

const MEASURES = {
  // JavaScript servers count an emoji as two characters, and the others as one.
  characters(value, run) {
    if (typeof value !== "string" || exactDigits(value) !== undefined) return undefined;
    if (!run.spend(value.length / CHARACTERS_A_STEP)) return [value.length / 2, value.length];
    return [value.replace(/[\uDC00-\uDFFF]/g, "").length, value.length];
  },
  items: (value) => (Array.isArray(value) ? [value.length, value.length] : undefined),
  properties(value, run) {
    if (!isJsonObject(value)) return undefined;
    const { length } = Object.keys(value);
    run.charge(length);
    return [length, length];
  },
} satisfies Record<string, Measure>;

/** Checks `minLength`, `maxItems` and their kin. */
export function sizeCheck(keyword: string, unit: keyof typeof MEASURES) {
  const lower = keyword.startsWith("min");
  const measure: Measure = MEASURES[unit];
  return (schema: JsonObject, value: unknown, run: Validation): void => {
    const sizes = measure(value, run);
    if (!sizes) return;
    const limit = asNumber(schema[keyword]);
    const [least, most] = sizes;
    if (limit === undefined || limit < 0) run.markUnchecked();
    else if (lower ? most < limit : least > limit)
      run.fail(`must have ${lower ? "at least" : "at most"} ${limit} ${unit}`);
    else if (lower ? least < limit : most > limit) run.markUnchecked();
  };
}
