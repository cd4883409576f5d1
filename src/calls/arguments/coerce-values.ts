import { exactDigits, tryParseJson } from "../../lib/json/exact.js";
import { isJsonObject, type JsonObject } from "../../lib/json/values.js";

/** References can loop, and unions multiply. */
const MAX_VISITS = 200;
const ANYTHING: JsonObject = {};

function referredTo(root: JsonObject, reference: string): unknown {
  if (!/^#(\/|$)/.test(reference)) return undefined;
  const keys = reference.split("/").slice(1);
  return keys.reduce<unknown>(
    (node, key) => (node ? (node as JsonObject)[key.replaceAll("~1", "/").replaceAll("~0", "~")] : undefined),
    root,
  );
}

export const propertiesOf = ({ properties }: JsonObject): JsonObject => (isJsonObject(properties) ? properties : {});

export const requiredOf = ({ required }: JsonObject): unknown[] => (Array.isArray(required) ? required : []);

const both = (a: JsonObject, b: JsonObject): JsonObject => ({
  ...a,
  ...b,
  ...(a.properties !== undefined && { properties: { ...propertiesOf(a), ...propertiesOf(b) } }),
  required: [...requiredOf(a), ...requiredOf(b)],
});

/** The forms that a schema lets a value take, with references and unions unfolded. What is unclear admits anything. */
export function unfoldSchema(schema: unknown, root: JsonObject): JsonObject[] {
  let visits = 0;
  function unfold(node: unknown): JsonObject[] {
    if (!isJsonObject(node) || ++visits > MAX_VISITS) return [ANYTHING];
    const { $ref, allOf, anyOf, oneOf } = node;
    const choices = [
      ...(typeof $ref === "string" ? [unfold(referredTo(root, $ref))] : []),
      ...(Array.isArray(allOf) ? allOf.map(unfold) : []),
      ...[anyOf, oneOf].filter(Array.isArray).map((union) => union.flatMap(unfold)),
    ];
    return choices.reduce(
      (forms, choice) =>
        forms.length * choice.length > MAX_VISITS
          ? [ANYTHING]
          : forms.flatMap((form) => choice.map((other) => both(form, other))),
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

export function choicesOf(form: JsonObject): unknown[] | undefined {
  if ("const" in form) return [form.const];
  return Array.isArray(form.enum) ? form.enum : undefined;
}

/** Whether a value is of the form's type. Its other constraints are the validator's business. */
export function admits(form: JsonObject, value: unknown): boolean {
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

  function mendObject(value: JsonObject, form: JsonObject, depth: number): JsonObject {
    const properties = propertiesOf(form);
    const required = requiredOf(form);
    const wanted = Object.keys(properties).filter(
      (key) => !Object.hasOwn(value, key) && (required.includes(key) || form.additionalProperties === false),
    );
    const strays = Object.keys(value).filter((key) => !Object.hasOwn(properties, key));
    const renamed = new Map(wanted.map((key) => [only(strays.filter((s) => spelling(s) === spelling(key))), key]));
    const entries = Object.entries(value).flatMap(([given, item]) => {
      const key = renamed.get(given) ?? given;
      const schema = Object.hasOwn(properties, key) ? properties[key] : form.additionalProperties;
      // Strict model stacks must give every key, and so send null for those that they mean to leave out.
      const optional = !required.includes(key) || formsFor(schema).some((f) => f.default !== undefined);
      const absent = item === null && optional && !formsFor(schema).some((f) => admits(f, null));
      return absent ? [] : [[key, mend(item, schema, depth + 1)]];
    });
    return entries.length > 0 ? Object.fromEntries(entries) : value;
  }

  function mendItems(items: unknown[], form: JsonObject, depth: number): unknown[] {
    const tuple = [form.prefixItems, form.items].find(Array.isArray);
    return items.map((item, at) => mend(item, tuple?.[at] ?? form.items, depth + 1));
  }

  function mend(value: unknown, schema: unknown, depth: number): unknown {
    if (depth > MAX_DEPTH) return value;
    const forms = formsFor(schema);
    const fitting = (candidate: unknown) => forms.filter((form) => admits(form, candidate));
    const own = fitting(value);
    if (own.length > 0) {
      if (isText(value)) return coerceChoice(value, own);
      const form = only(own);
      if (form && Array.isArray(value)) return mendItems(value, form, depth);
      return form && isJsonObject(value) ? mendObject(value, form, depth) : value;
    }
    const parsed = isText(value)
      ? tryParseJson(/^(true|false)$/i.test(value) ? value.toLowerCase() : value)
      : undefined;
    if (parsed !== undefined && fitting(parsed).length > 0) return mend(parsed, schema, depth + 1);
    const single = value !== null && parsed !== null && !(isText(value) && MAYBE_SEVERAL.test(value));
    return single && fitting([]).length > 0 ? mend([value], schema, depth + 1) : value;
  }

  const mended = mend(args, root, 0);
  return isJsonObject(mended) ? mended : args;
}
