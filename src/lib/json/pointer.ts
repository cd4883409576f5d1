/** JSON Pointer (RFC 6901). */
import { unescape as decodePercentEscapes } from "node:querystring";

/** The keys that a pointer names: `/a~1b/0` gives `a/b` and `0`. */
export function pointerKeys(pointer: string): string[] {
  const [, ...escaped] = pointer.split("/");
  return escaped.map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** The value that a local reference such as `#/$defs/a%20b` names. Undefined if it is absent, or not such a reference. */
export function resolvePointer(root: unknown, reference: unknown): unknown {
  const fragment = typeof reference === "string" ? decodePercentEscapes(reference) : "";
  if (!/^#(\/|$)/.test(fragment)) return undefined;
  let node = root;
  for (const key of pointerKeys(fragment)) {
    if (typeof node !== "object" || node === null || !Object.hasOwn(node, key)) return undefined;
    node = Reflect.get(node, key);
  }
  return node;
}
