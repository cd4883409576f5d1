/** Picks the reply headers that a model needs, such as the link to the next page. */
import { noteBlock } from "../domain/result.js";
import type { JsonObject } from "../lib/json/values.js";

/** Words in the names of headers that say how much there is, where the rest is, or what was made and in which version. */
const USEFUL =
  /pag(e|ing|ination)|cursor|continuation|total|(^|-)(link|location|etag|last-modified|content-range|after|before|next|prev|previous|count|offset|limit|(has-?)?more|marker|locator|scroll|bookmark|truncated|records|results|asyncoperation|entityid)(-|$)/;
/** Credentials, and what proxies and rate limiters say of their own work. */
const WITHHELD = /cookie|auth|csrf|xsrf|session|secret|password|api-?key|rate-?limit|time|duration|speed|cache|envoy/;
const PAGE_TOKEN = /page|paging|next|cursor|continuation/;

const isUseful = (name: string) =>
  USEFUL.test(name) && !WITHHELD.test(name) && (!name.includes("token") || PAGE_TOKEN.test(name));

const capitalised = (name: string) =>
  name === "etag" ? "ETag" : name.replace(/\b[a-z]/g, (first) => first.toUpperCase());

/** A note with the useful headers, without which one page would pass for the whole. Names must be in lower case. */
export function headerNote(headers: Iterable<[string, unknown]>, remarks: readonly string[] = []): JsonObject[] {
  const lines = [...headers].flatMap(([name, value]) =>
    isUseful(name) && typeof value === "string" ? `${capitalised(name)}: ${value}` : [],
  );
  const text = [...remarks, ...lines].join("\n");
  return text ? [noteBlock(text, "reply")] : [];
}
