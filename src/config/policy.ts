import { z } from "zod";
import { SAFETY_CLASSES, type SafetyClass } from "../domain/safety-class.js";

export type PolicyAction = "allow" | "confirm" | "deny";
export type ByClass = Partial<Record<SafetyClass, PolicyAction>>;

/** Only what the file names: the rest depends on the surface. In a key, `*` matches any text. */
export interface PolicyConfig extends ByClass {
  servers?: Record<string, PolicyAction | ByClass>;
  /** By id. */
  tools?: Record<string, PolicyAction>;
}
export type PolicyInput = "strict" | PolicyConfig;

const STRICT_POLICY = { read: "allow", write: "confirm", privileged: "confirm", destructive: "confirm" };
const CLASSES = SAFETY_CLASSES.join(", ");

const action = z.enum(["allow", "confirm", "deny"]);
const byClass = { read: action, write: action, privileged: action, destructive: action };
const serverRule = z.union([action, z.strictObject(byClass).partial()], {
  error: `expected "allow", "confirm" or "deny", or an object that gives one for any of ${CLASSES}`,
});
const toolRules = z.record(z.string().regex(/^\*|__/), action, {
  error: ({ code }) =>
    code === "invalid_key" ? 'expected an id with its server, such as "github__delete_*" or "*__delete_*"' : undefined,
});

// An unknown key is refused, not ignored: a slip here would leave calls unguarded.
export const policySchema = z.preprocess(
  (value) => (value === "strict" ? STRICT_POLICY : (value ?? {})),
  z
    .strictObject(
      { ...byClass, servers: z.record(z.string().min(1), serverRule), tools: toolRules },
      { error: `expected "strict", or an object whose keys are among ${CLASSES}, servers, tools` },
    )
    .partial(),
);
