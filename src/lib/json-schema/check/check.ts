/**
 * JSON Schema, interpreted. A compiling validator takes a schema whole or not at all, and can't be stopped once it
 * runs. This one skips just the keyword that it can't read, and counts its steps.
 */
import { isJsonObject, type JsonObject } from "../../json/values.js";
import * as within from "./collections.js";
import type { Validation } from "./run.js";
import { boundCheck, checkConst, checkEnum, checkMultiple, checkPattern, checkType, sizeCheck } from "./values.js";

type Keyword<Value = unknown> = (schema: JsonObject, value: Value, run: Validation) => void;

/** Subschemas entered at once. It ends a circle of references, and keeps well within the stack. */
const MAX_DEPTH = 300;

const onObjects =
  (keyword: Keyword<JsonObject>): Keyword =>
  (schema, value, run) =>
    isJsonObject(value) && keyword(schema, value, run);

const onArrays =
  (keyword: Keyword<unknown[]>): Keyword =>
  (schema, value, run) =>
    Array.isArray(value) && keyword(schema, value, run);

const since2019 =
  (keyword: Keyword): Keyword =>
  (schema, value, run) =>
    run.isDraft7OrOlder ? run.markUnchecked() : keyword(schema, value, run);

const skip: Keyword = (_schema, _value, run) => run.markUnchecked();

function checkBranches(branches: unknown, exactlyOne: boolean, value: unknown, run: Validation): void {
  if (!Array.isArray(branches) || branches.length === 0) {
    run.markUnchecked();
    return;
  }
  const trials = [];
  for (const branch of branches) {
    if (!run.spend(1)) return;
    const trial = run.trial(branch, value);
    if (trial.fits !== false && !exactlyOne) return;
    trials.push(trial);
  }
  if (trials.filter(({ fits }) => fits).length > 1) run.fail("must fit exactly one of its alternatives");
  else if (trials.every(({ fits }) => fits === false)) run.failAlternatives(trials.map(({ problems }) => problems));
}

const checkAll: Keyword = ({ allOf }, value, run) => {
  if (!Array.isArray(allOf)) run.markUnchecked();
  else if (run.spend(allOf.length)) for (const part of allOf) check(part, value, run);
};

const checkCondition: Keyword = (schema, value, run) => {
  const { fits } = run.trial(schema.if, value);
  if (fits !== undefined) check((fits ? schema.then : schema.else) ?? true, value, run);
};

const dependents = (keyword: string) =>
  onObjects((schema, value, run) => within.checkDependents(schema[keyword], value, run));

/** Cheap keywords come first, so that they have been checked if the steps run out. `format` is only an annotation. */
const KEYWORDS = Object.entries<Keyword>({
  required: within.checkRequired,
  type: checkType,
  enum: checkEnum,
  const: checkConst,
  minimum: boundCheck("minimum", "exclusiveMinimum", 1),
  maximum: boundCheck("maximum", "exclusiveMaximum", -1),
  exclusiveMinimum: boundCheck("exclusiveMinimum", "exclusiveMinimum", 1),
  exclusiveMaximum: boundCheck("exclusiveMaximum", "exclusiveMaximum", -1),
  multipleOf: checkMultiple,
  minLength: sizeCheck("minLength", "characters"),
  maxLength: sizeCheck("maxLength", "characters"),
  minItems: sizeCheck("minItems", "items"),
  maxItems: sizeCheck("maxItems", "items"),
  minProperties: sizeCheck("minProperties", "properties"),
  maxProperties: sizeCheck("maxProperties", "properties"),
  pattern: checkPattern,
  additionalProperties: onObjects(within.checkAdditional),
  properties: onObjects(within.checkProperties),
  patternProperties: onObjects(within.checkPatternProperties),
  propertyNames: onObjects(within.checkNames),
  dependencies: dependents("dependencies"),
  dependentRequired: since2019(dependents("dependentRequired")),
  dependentSchemas: since2019(dependents("dependentSchemas")),
  prefixItems: since2019(onArrays(within.checkPrefix)),
  items: onArrays(within.checkItems),
  uniqueItems: onArrays(within.checkUnique),
  contains: onArrays(within.checkContains),
  $ref: (schema, value, run) => check(run.document.targetOf(schema), value, run),
  allOf: checkAll,
  anyOf: ({ anyOf }, value, run) => checkBranches(anyOf, false, value, run),
  oneOf: ({ oneOf }, value, run) => checkBranches(oneOf, true, value, run),
  not: (schema, value, run) => run.trial(schema.not, value).fits && run.fail("is not allowed"),
  if: checkCondition,
  unevaluatedProperties: since2019(onObjects(within.checkUnevaluated)),
  unevaluatedItems: skip,
  format: skip,
  $dynamicRef: skip,
  $recursiveRef: skip,
});

const plans = new WeakMap<JsonObject, Keyword[]>();

function planFor(schema: JsonObject, run: Validation): Keyword[] {
  // Up to draft-07, a reference replaces the keywords beside it.
  const replaced = run.isDraft7OrOlder && typeof schema.$ref === "string";
  const present = KEYWORDS.filter(([name]) => schema[name] !== undefined);
  const plan = present.map(([name, keyword]) => (replaced && name !== "$ref" ? skip : keyword));
  plans.set(schema, plan);
  run.charge(8);
  return plan;
}

export function check(schema: unknown, value: unknown, run: Validation): void {
  if (schema === true || run.full) return;
  if (schema === false) run.fail("is not allowed");
  else if (!isJsonObject(schema) || run.depth === MAX_DEPTH || (value === null && schema.nullable === true))
    run.markUnchecked();
  else if (run.spend(1)) {
    run.depth++;
    run.enclosing.push(schema);
    for (const keyword of plans.get(schema) ?? planFor(schema, run)) keyword(schema, value, run);
    run.enclosing.pop();
    run.depth--;
  }
}
