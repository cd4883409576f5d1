/** The config's `policy`, compiled. */
import type { ByClass, PolicyAction, PolicyConfig } from "../config/policy.js";
import { ABOVE_WRITE, SAFETY_CLASSES, type SafetyClass } from "../domain/safety-class.js";
import { wildcards } from "../lib/wildcards.js";
import { isNamedBy, type Subject } from "./subject.js";

export interface Ruling {
  action: PolicyAction;
  /** What the rule is about, as a phrase. */
  about: string;
  /** It is the rule for `write`, applied to a higher class. It can only tighten what a wider rule says. */
  implied?: boolean;
}

const STRICTNESS = { allow: 0, confirm: 1, deny: 2 };

function specificity(key: string): number {
  return key.includes("*") ? key.replaceAll("*", "").length : Number.MAX_SAFE_INTEGER;
}

/** A name in full comes first, then the pattern with the most fixed text, then the stricter rule. */
function inOrder(rules: [key: string, ruling: Ruling][]): (Ruling & { pattern: RegExp })[] {
  return rules
    .sort(
      ([a, one], [b, other]) => specificity(b) - specificity(a) || STRICTNESS[other.action] - STRICTNESS[one.action],
    )
    .map(([key, ruling]) => ({ pattern: wildcards([key]), ...ruling }));
}

function rulingFor(safety: SafetyClass, rule: PolicyAction | ByClass, whose: string): Ruling | undefined {
  const { [safety]: action, write = "allow" }: ByClass = typeof rule === "string" ? { [safety]: rule } : rule;
  if (action) return { action, about: `${whose}${safety} tools` };
  if (write === "allow" || !ABOVE_WRITE.includes(safety)) return undefined;
  return { action: write, about: `${whose}write tools, and so ${safety} ones`, implied: true };
}

const stricter = (one: Ruling | undefined, other: Ruling | undefined) =>
  !one || (other && STRICTNESS[other.action] > STRICTNESS[one.action]) ? other : one;

/** Gives the most specific rule that applies: the tool's, else its server's, else its class's. */
export function compileOperatorRules(policy: PolicyConfig): (subject: Subject) => Ruling | undefined {
  const tools = inOrder(
    Object.entries(policy.tools ?? {}).map(([key, action]) => [key, { action, about: "this tool" }]),
  );
  const rulesFor = (safety: SafetyClass) => {
    const named = Object.entries(policy.servers ?? {}).flatMap(([key, rule]): [string, Ruling][] => {
      const ruling = rulingFor(safety, rule, "this server's ");
      return ruling ? [[key, ruling]] : [];
    });
    return { servers: inOrder(named), otherwise: rulingFor(safety, policy, "") };
  };
  const byClass = Object.fromEntries(SAFETY_CLASSES.map((safety) => [safety, rulesFor(safety)]));

  return (subject) => {
    for (const rule of tools) if (isNamedBy(rule.pattern, subject)) return rule;
    const { servers, otherwise } = byClass[subject.safety] as ReturnType<typeof rulesFor>;
    let strictest: Ruling | undefined;
    for (const rule of servers) {
      if (!rule.pattern.test(subject.server)) continue;
      strictest = stricter(strictest, rule);
      if (!rule.implied) return strictest;
    }
    return stricter(strictest, otherwise);
  };
}
