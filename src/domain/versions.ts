/** Versions, and which clients a tool or an instance is for. */
import coerce from "semver/functions/coerce.js";
import compare from "semver/functions/compare.js";
import satisfies from "semver/functions/satisfies.js";
import valid from "semver/functions/valid.js";
import validRange from "semver/ranges/valid.js";
import { z } from "zod";
import { wildcardPattern } from "../lib/text.js";

/** `2` and `v2.1` stand for `2.0.0` and `2.1.0`. */
function asSemver(version: string | undefined): string | undefined {
  if (version === undefined) return undefined;
  return valid(version) ?? (/^v?\d+(\.\d+)?$/.test(version) ? coerce(version)?.version : undefined);
}

export const isRange = (text: string) => validRange(text) !== null;

export function inRange(version: string | undefined, range: string): boolean {
  const exact = asSemver(version);
  return exact !== undefined && satisfies(exact, range);
}

/** Orders versions from the newest. An unknown version comes last. */
export function newestFirst(a: string | undefined, b: string | undefined): number {
  const [first, second] = [asSemver(a), asSemver(b)];
  return first && second ? compare(second, first) : Number(!first) - Number(!second);
}

/** Reads `name`, `name@version`, `name/version`, `name >=2`, or a version or range alone. */
function split(text: string): { name?: string; version?: string } {
  if (/^\s*(v?\d|[<>=^~])/.test(text) && isRange(text)) return { version: text.trim() };
  const at = text.search(/.(@|\/v?\d|[<>=^~])/) + 1;
  if (at === 0) return { name: text.trim().toLowerCase() };
  return { name: text.slice(0, at).trim().toLowerCase(), version: text.slice(at).replace(/^[@/]/, "").trim() };
}

/** With no rules, or no client named, anything goes. A client that gives no version is judged by its name alone. */
export function suitsClient(rules: readonly string[] | undefined, client: string | undefined): boolean {
  if (!rules?.length || client === undefined) return true;
  const { name = "", version } = split(client);
  return rules.map(split).some((rule) => {
    if (rule.name !== undefined && !wildcardPattern([rule.name]).test(name)) return false;
    return !rule.version || !version || inRange(version, rule.version);
  });
}

export const versionSchema = z
  .string()
  .trim()
  .refine((text) => asSemver(text) !== undefined, "expected a version such as 1.4.0");

export const clientRuleSchema = z
  .string()
  .min(1)
  .max(200)
  .refine((rule) => isRange(split(rule).version ?? "*"), "expected a name, or a name and a range such as cursor@>=1.2");
