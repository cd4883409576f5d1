/** Coerces the values in a model's arguments to what the schema asks for, such as "8" to 8. */
import { exactDigits, tryParseJson } from "../../lib/json/exact.js";
import { resolvePointer } from "../../lib/json/pointer.js";
import { asArray, asObject, isJsonObject, type JsonObject } from "../../lib/json/values.js";

/** References can loop, and unions multiply. Past this many visits, a schema is taken to admit anything. */
const MAX_VISITS = 200;
const ANYTHING: JsonObject = {};

const intersect = (a: JsonObject, b: JsonObject): JsonObject => ({
  ...a,
  ...b,
  ...(a.properties !== undefined && { properties: { ...asObject(a.properties), ...asObject(b.properties) } }),
  required: [...asArray(a.required), ...asArray(b.required)],
});

/** The forms that a schema lets a value take: the schemas that are left with its references and unions unfolded. */
export function unfoldSchema(schema: unknown, root: JsonObject): JsonObject[] {
  let visits = 0;
  function unfold(node: unknown): JsonObject[] {
    if (!isJsonObject(node) || ++visits > MAX_VISITS) return [ANYTHING];
    const { $ref, allOf, anyOf, oneOf } = node;
    const choices = [
      ...(typeof $ref === "string" ? [unfold(resolvePointer(root, $ref))] : []),
      ...asArray(allOf).map(unfold),
      ...[anyOf, oneOf].filter(Array.isArray).map((union) => union.flatMap(unfold)),
    ];
    return choices.reduce(
      (forms, choice) =>
        forms.length * choice.length > MAX_VISITS
          ? [ANYTHING]
          : forms.flatMap((form) => choice.map((other) => intersect(form, other))),
      [node],
    );
  }
  return unfold(schema);
}

function typesOf(value: unknown): string[] {
  const digits = exactDigits(value);
  if (digits !== undefined) return /^-?\d+$/.test(digits) ? ["integer", "number"] : ["number"];
  if (Number.isInteger(value)) return ["integer", "number"];
  return [value === null ? "null" : Array.isArray(value) ? "array" : typeof value];
}

function choicesOf(form: JsonObject): unknown[] | undefined {
  if ("const" in form) return [form.const];
  return Array.isArray(form.enum) ? form.enum : undefined;
}

/** Whether a value is of the form's type. Its other constraints are the validator's business. */
function admits(form: JsonObject, value: unknown): boolean {
  if (value === null && form.nullable === true) return true;
  const types: unknown[] | undefined = form.type === undefined ? choicesOf(form)?.flatMap(typesOf) : [form.type].flat();
  return !types || typesOf(value).some((type) => types.includes(type));
}

const MAX_DEPTH = 32;
/** Text that may be several items, or a list that is malformed. */
const MAYBE_SEVERAL = /^$|[\s,;|[{]/;

const only = <T>(items: readonly T[]): T | undefined => (items.length === 1 ? items[0] : undefined);
const isText = (value: unknown): value is string => typeof value === "string" && exactDigits(value) === undefined;
const spelling = (key: string) => key.toLowerCase().replace(/[-_]/g, "");

function coerceChoice(text: string, forms: JsonObject[]): unknown {
  const choices = forms.flatMap((form) => choicesOf(form) ?? text);
  if (choices.includes(text)) return text;
  return only(choices.filter((choice) => isText(choice) && choice.toLowerCase() === text.toLowerCase())) ?? text;
}

/** Changes only the parts of the arguments that the schema can't take, and only where one reading fits. */
export function coerceValues(args: JsonObject, root: JsonObject): JsonObject {
  const unfolded = new Map<unknown, JsonObject[]>();
  function formsFor(schema: unknown): JsonObject[] {
    const forms = unfolded.get(schema) ?? unfoldSchema(schema, root);
    unfolded.set(schema, forms);
    return forms;
  }

  function coerceObject(value: JsonObject, form: JsonObject, depth: number): JsonObject {
    const properties = asObject(form.properties);
    const required = asArray(form.required);
    const wanted = Object.keys(properties).filter(
      (key) => !Object.hasOwn(value, key) && (required.includes(key) || form.additionalProperties === false),
    );
    const undeclared = Object.keys(value).filter((key) => !Object.hasOwn(properties, key));
    const renamed = new Map(wanted.map((key) => [only(undeclared.filter((s) => spelling(s) === spelling(key))), key]));
    const entries = Object.entries(value).flatMap(([given, item]) => {
      const key = renamed.get(given) ?? given;
      const schema = Object.hasOwn(properties, key) ? properties[key] : form.additionalProperties;
      // Strict model stacks must give every key, and so send null for those that they mean to leave out.
      const optional = !required.includes(key) || formsFor(schema).some((f) => f.default !== undefined);
      const absent = item === null && optional && !formsFor(schema).some((f) => admits(f, null));
      return absent ? [] : [[key, coerce(item, schema, depth + 1)]];
    });
    return entries.length > 0 ? Object.fromEntries(entries) : value;
  }

  function coerceItems(items: unknown[], form: JsonObject, depth: number): unknown[] {
    const tuple = [form.prefixItems, form.items].find(Array.isArray);
    return items.map((item, at) => coerce(item, tuple?.[at] ?? form.items, depth + 1));
  }

  function coerce(value: unknown, schema: unknown, depth: number): unknown {
    if (depth > MAX_DEPTH) return value;
    const forms = formsFor(schema);
    const fitting = (candidate: unknown) => forms.filter((form) => admits(form, candidate));
    const own = fitting(value);
    if (own.length > 0) {
      if (isText(value)) return coerceChoice(value, own);
      const form = only(own);
      if (form && Array.isArray(value)) return coerceItems(value, form, depth);
      return form && isJsonObject(value) ? coerceObject(value, form, depth) : value;
    }
    const parsed = isText(value)
      ? tryParseJson(/^(true|false)$/i.test(value) ? value.toLowerCase() : value)
      : undefined;
    if (parsed !== undefined && fitting(parsed).length > 0) return coerce(parsed, schema, depth + 1);
    const single = value !== null && parsed !== null && !(isText(value) && MAYBE_SEVERAL.test(value));
    return single && fitting([]).length > 0 ? coerce([value], schema, depth + 1) : value;
  }

  const coerced = coerce(args, root, 0);
  return isJsonObject(coerced) ? coerced : args;
}
