/** Parses a JSON object but for some large members, each of which is parsed when it is first read. */
import { endOfString, parseJson } from "./exact.js";
import type { JsonObject } from "./values.js";

const [QUOTE, OPEN_OBJECT, CLOSE_OBJECT] = [34, 123, 125];
const PUT_OFF = Symbol("members that are parsed on first use");

/** By key: a member's text, and then its value. */
type PutOff = Record<string, string | JsonObject>;

const onFirstUse = (key: string): PropertyDescriptor => ({
  enumerable: true,
  get(this: { [PUT_OFF]: PutOff }) {
    const members = this[PUT_OFF];
    if (typeof members[key] === "string") members[key] = parseJson(members[key]) as JsonObject;
    return members[key];
  },
});

/**
 * Gives a parser for objects that `stringifyJson` wrote. What it returns reads as `parseJson`'s would, and must not be
 * changed. A member is put off if it is an object, has one of these keys, and is not the first.
 */
export function lazyParser(keys: readonly string[]): (text: string) => JsonObject {
  const lazy = keys.map((key) => ({ key, opening: `,${JSON.stringify(key)}:`, property: onFirstUse(key) }));
  return (text) => {
    const members: PutOff = {};
    let [rest, copied, start, depth] = ["", 0, 0, 0];
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === QUOTE) at = endOfString(text, at) - 1;
      else if (code === OPEN_OBJECT && ++depth === 2) start = at;
      else if (code === CLOSE_OBJECT && --depth === 1) {
        const member = lazy.find(({ opening }) => text.endsWith(opening, start));
        if (!member) continue;
        members[member.key] = text.slice(start, at + 1);
        rest += `${text.slice(copied, start)}0`;
        copied = at + 1;
      }
    }
    const object = parseJson(rest + text.slice(copied)) as JsonObject;
    for (const { key, property } of lazy) if (key in members) Object.defineProperty(object, key, property);
    return Object.defineProperty(object, PUT_OFF, { value: members });
  };
}
