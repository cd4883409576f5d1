import { SAFETY_CLASSES, type SafetyClass } from "../domain/safety-class.js";
import type { ToolDefinition } from "../domain/tool.js";
import { isJsonObject } from "../lib/json/values.js";
import {
  describedClass,
  type Sign,
  saysIrreversible,
  saysItChanges,
  signsInArguments,
  signsInName,
} from "./classify-evidence.js";
import { actionsOf, splitName } from "./classify-name.js";
import { codeArguments } from "./code-arguments.js";

/** The operator's override, else the tool's annotations where its name doesn't belie them, else what its words say. */
export function classify(definition: ToolDefinition, override?: SafetyClass, inferRead = true): SafetyClass {
  if (override) return override;
  const { readOnlyHint, destructiveHint } = isJsonObject(definition.annotations) ? definition.annotations : NO_HINTS;
  // A malformed hint may make a tool stricter, but never more trusted.
  if (destructiveHint === true || destructiveHint === "true") return "destructive";

  const signs = signsOf(definition);
  const inferred = readOnlyHint === true ? (worst(signs.filter((sign) => sign.firm)) ?? "read") : worst(signs);
  const mayRead = readOnlyHint === true || (inferRead && readOnlyHint !== false && readOnlyHint !== "false");
  if (inferred === "read") return mayRead ? "read" : "write";
  // MCP presumes that a tool which writes also destroys, but most servers just omit the hint. So it takes a sign.
  return saysIrreversible(definition.description) ? "destructive" : (inferred ?? "write");
}

const NO_HINTS = { readOnlyHint: undefined, destructiveHint: undefined };

function signsOf(definition: ToolDefinition): Sign[] {
  const { name, description, inputSchema } = definition;
  const text = typeof description === "string" ? description : "";
  const words = splitName(name);
  const actions = actionsOf(words);
  const described = describedClass(text);
  const signs = [...signsInName(words, actions, described), ...signsInArguments(inputSchema, words, actions, text)];
  const takesCode = [...codeArguments(definition).values()].some((kind) => kind !== "query");
  if (takesCode || saysItChanges(words, text)) signs.push({ safety: "write", firm: false });
  if (described) signs.push({ safety: described, firm: false });
  return signs;
}

function worst(signs: Sign[]): SafetyClass | undefined {
  return SAFETY_CLASSES.findLast((safety) => signs.some((sign) => sign.safety === safety));
}
