/** A caller's scopes, and allow and deny rules, compiled. */

import type { CallerRights, Selector } from "../domain/rights.js";
import { ABOVE_WRITE } from "../domain/safety-class.js";
import { wildcards } from "../lib/wildcards.js";
import { isNamedBy, type Subject } from "./subject.js";

type Test = (subject: Subject) => boolean;
/** Gives the reason to refuse, if there is one. */
export type Objection = (subject: Subject) => string | undefined;

const anyCase = (patterns: readonly string[]) => new RegExp(wildcards(patterns).source, "is");
/** A rule on a tag also covers the tags below it. */
export const tagPattern = (tags: readonly string[]) => anyCase(tags.flatMap((tag) => [tag, `${tag}/*`]));

/** `loosely` is for denials: a tool is also known by its bare name, which its server chooses, and `write` covers the classes above it. */
function testsOf(selector: Selector, loosely: boolean): Partial<Record<keyof Selector, Test>> {
  const coversHigher = loosely && selector.classes?.includes("write");
  const classes = selector.classes && [...selector.classes, ...(coversHigher ? ABOVE_WRITE : [])];
  const servers = selector.servers && wildcards(selector.servers);
  const tools = selector.tools && wildcards(selector.tools);
  const tags = selector.tags && tagPattern(selector.tags);
  const labels = selector.sensitivity && anyCase(selector.sensitivity);
  return {
    servers: servers && (({ server }) => servers.test(server)),
    tools: tools && ((subject) => isNamedBy(tools, subject) || (loosely && tools.test(subject.name))),
    tags: tags && ((subject) => subject.tags.some((tag) => tags.test(tag))),
    classes: classes && (({ safety }) => classes.includes(safety)),
    sensitivity: labels && (({ sensitivity }) => sensitivity !== undefined && labels.test(sensitivity)),
  };
}

/** Whether a deny rule with this one item would take effect on a subject. */
export function denialTest(key: Exclude<keyof Selector, "classes">, item: string): Test {
  return testsOf({ [key]: [item] }, true)[key] as Test;
}

/** Any denial is enough. Of the allow lists, `servers`, `tools` and `tags` add up, and the other two narrow them. */
export function selectorObjections({ allow = {}, deny = {} }: CallerRights, whose: string): Objection[] {
  const objections: Objection[] = [];
  const objectIf = (test: Test, reason: string) => objections.push((subject) => (test(subject) ? reason : undefined));
  for (const [key, test] of Object.entries(testsOf(deny, true))) {
    if (test) objectIf(test, `It is covered by deny.${key} in ${whose}.`);
  }
  const granted = allow.scopes && wildcards(allow.scopes);
  if (granted) objectIf(({ scopes }) => !scopes.some((scope) => granted.test(scope)), "It has not been granted.");
  const { servers, tools, tags, ...narrowing } = testsOf(allow, false);
  const naming = [servers, tools, tags].filter((test) => test !== undefined);
  if (naming.length > 0) {
    objectIf((subject) => !naming.some((test) => test(subject)), `It is not on the allow lists in ${whose}.`);
  }
  for (const [key, test] of Object.entries(narrowing)) {
    if (test) objectIf((subject) => !test(subject), `It is outside allow.${key} in ${whose}.`);
  }
  return objections;
}

export function scopeObjection(held: readonly string[]): Objection {
  const pattern = wildcards(held);
  const isMissing = (scope: string) => !pattern.test(scope);
  return ({ scopes }) => {
    const missing = scopes.find(isMissing);
    return missing && `It needs the scope "${missing}".`;
  };
}

export const DELEGATE_PREFIX = "delegate_to_specialized_";

/** A server may be another gateway, or this one, and a chain of sub-agents would have no bound. */
export function subAgentObjection(own: string): Objection {
  return ({ domain, name }) => {
    if (domain !== own) return `It is outside the sub-agent's domain, "${own}".`;
    return name.includes(DELEGATE_PREFIX) ? "A sub-agent can't delegate." : undefined;
  };
}
