/** Picks a value out of a saved JSON result by a path, and outlines a value's shape. */
import { forEachInSlices } from "../../lib/async.js";
import { GatewayError } from "../../lib/errors.js";
import { exactDigits, stringifyJson, tryParseJson } from "../../lib/json/exact.js";
import { pointerKeys } from "../../lib/json/pointer.js";
import { isJsonObject } from "../../lib/json/values.js";
import { shorten } from "../../lib/text.js";
import { endWithin, estimateTokens } from "./estimate.js";

const MAX_KEYS = 20;
const DEPTHS = [5, 4, 3, 2, 1];

const label = (key: string) => (/^[\w$-]{1,60}$/.test(key) ? key : JSON.stringify(shorten(key, 60)));

function shape(value: unknown, depth: number): string {
  if (Array.isArray(value)) {
    return value.length === 0 ? "[]" : `[${value.length} × ${depth > 0 ? shape(value[0], depth - 1) : "…"}]`;
  }
  if (!isJsonObject(value)) return value === null ? "null" : exactDigits(value) ? "number" : typeof value;
  if (depth === 0) return "{…}";
  const keys = Object.keys(value);
  const shown = keys.slice(0, MAX_KEYS).map((key) => `${label(key)}: ${shape(value[key], depth - 1)}`);
  return `{${[...shown, ...(keys.length > MAX_KEYS ? [`… ${keys.length - MAX_KEYS} more keys`] : [])].join(", ")}}`;
}

/** Drops what no outline shows. An array's last item stays too, since the next slice may go on with it. */
function thinOut(value: unknown, depth: number): void {
  if (typeof value !== "object" || value === null || depth < 0) return;
  const kept = Array.isArray(value) ? [value.fill(0, 1, -1)[0], value.at(-1)] : Object.values(value);
  for (const member of kept) thinOut(member, depth - 1);
}

/** Parses a slice of a text that is only to be outlined, so that no number needs its digits and few items are kept. */
export function parseForOutline(slice: string): unknown {
  const value: unknown = JSON.parse(slice);
  thinOut(value, Math.max(...DEPTHS));
  return value;
}

/** A JSON value's keys, types and lengths, as deep as the budget allows. An array is known by its first item. */
export function outline(value: unknown, budget: number): string {
  let text = "";
  for (const depth of DEPTHS) {
    text = shape(value, depth);
    if (estimateTokens(text, budget) <= budget) return text;
  }
  return `${text.slice(0, endWithin(text, 0, budget))}…`;
}

const STEP = /\.?\[\s*(?:("(?:[^"\\]|\\.)*")|'([^']*)'|(-?\d*):(-?\d*)|(-?\d+)|\*?)\s*\]|(?:^|\.)([^.[\]]+)/y;
const OUTLINE_TOKENS = 200;

/** A key or an index; or a range of items, to each of which the later steps apply. */
type PathStep = string | { from?: number; to?: number };

function parsePath(path: string): PathStep[] {
  if (path.startsWith("/")) return pointerKeys(path);
  const text = path.replace(/^\$(?=$|[.[])/, "").replace(/^\.$/, "");
  const steps: PathStep[] = [];
  for (STEP.lastIndex = 0; STEP.lastIndex < text.length; ) {
    const match = STEP.exec(text);
    if (!match) {
      throw new GatewayError("request_invalid", '"path" is not a path that read_result understands.', {
        hint: 'Write it like a.b[0], a[-1], a[2:5], a[*].id or ["odd.key"]. To filter, add grep.',
      });
    }
    const [, quoted, single, from, to, index, bare] = match;
    const key = quoted ? String(tryParseJson(quoted)) : (single ?? index ?? (bare === "*" ? undefined : bare));
    steps.push(key ?? { from: from ? Number(from) : undefined, to: to ? Number(to) : undefined });
  }
  return steps;
}

function child(value: unknown, key: string): unknown {
  if (Array.isArray(value)) return /^-?\d+$/.test(key) ? value.at(Number(key)) : undefined;
  return isJsonObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

function follow(root: unknown, steps: PathStep[]): unknown {
  let values = [root];
  for (const [at, step] of steps.entries()) {
    const next = values.flatMap((value) => {
      if (typeof step === "string") return [child(value, step)].filter((found) => found !== undefined);
      return typeof value === "object" && value !== null ? Object.values(value).slice(step.from, step.to) : [];
    });
    const emptyRange = typeof step !== "string" && values.some(Array.isArray);
    if (next.length === 0 && values.length > 0 && !emptyRange) {
      const named = typeof step === "string" ? JSON.stringify(step) : "a range";
      throw new GatewayError("not_found", `Step ${at + 1} of the path, ${named}, finds nothing.`, {
        hint: `What is there: ${outline(values[0], OUTLINE_TOKENS)}`,
      });
    }
    values = next;
  }
  return steps.every((step) => typeof step === "string") ? values[0] : values;
}

/** The value at a path: a string as its own text, and else JSON with an item on each line, for grep and tail. */
export async function textAtPath(root: unknown, path: string): Promise<string> {
  if (root === undefined) {
    throw new GatewayError("request_invalid", 'This result is not JSON, so "path" does not apply.', {
      hint: "Use grep, tail or offset.",
    });
  }
  const value = follow(root, parsePath(path));
  if (typeof value === "string") return exactDigits(value) ?? value;
  if (typeof value !== "object" || value === null) return stringifyJson(value);
  const keys = Array.isArray(value) ? undefined : Object.keys(value);
  const lines: string[] = [];
  await forEachInSlices(Object.values(value), (item, at) => {
    lines.push((keys ? `${JSON.stringify(keys[at])}:` : "") + stringifyJson(item));
  });
  return keys ? `{${lines.join(",\n")}}` : `[${lines.join(",\n")}]`;
}
