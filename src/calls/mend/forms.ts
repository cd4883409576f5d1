import { exactDigits } from "../../lib/json/exact.js";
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
export function formsOf(schema: unknown, root: JsonObject): JsonObject[] {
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
