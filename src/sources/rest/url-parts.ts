/** Builds a URL from a call's arguments, so that no argument can change the route. */
import { exactDigits, stringifyJson } from "../../lib/json/exact.js";
import { notSent } from "../failures.js";

export const PLACEHOLDER = /\{([^{}]+)\}/g;

/** A value as it is written outside JSON. */
export function valueText(value: unknown): string {
  return typeof value === "string" ? (exactDigits(value) ?? value) : stringifyJson(value);
}

/** The trip through a buffer replaces half a surrogate pair, which can't be encoded. */
export const encode = (text: string) => encodeURIComponent(Buffer.from(text).toString());

export const badArgument = (name: string, problem: string) =>
  notSent("arguments_invalid", `The argument "${name}" ${problem}.`, "Correct it, and call again.");

/** Fills each `{name}` with text that `write` has encoded. No value can lead to another route. */
export function fillPath(template: string, write: (name: string) => string | undefined): string {
  return template.replace(PLACEHOLDER, (_, name: string) => {
    const text = write(name);
    if (!text) throw badArgument(name, "is part of the URL, so it can't be absent or empty");
    // Some servers decode a slash before they resolve the dots.
    if (text.split(/%2F|%5C/).some((step) => step === "." || step === "..")) {
      throw badArgument(name, 'is part of the URL, so it can\'t step through "." or ".."');
    }
    return text;
  });
}

/** A path goes under the whole of `base`, whose query is kept. `pairs` are already encoded. */
export function urlUnder(base: string, path: string, pairs: readonly string[]): URL {
  const url = new URL(base);
  const [, route = "", query] = /^([^?#]*)(?:\?([^#]*))?/.exec(path) ?? [];
  if (route) url.pathname = `${url.pathname.replace(/\/$/, "")}/${route.replace(/^\//, "")}`;
  url.search = [url.search.slice(1), query, ...pairs].filter(Boolean).join("&");
  return url;
}
