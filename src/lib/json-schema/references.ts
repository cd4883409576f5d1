/** Resolves a schema's `$ref`s within its own document. */
import { unescape as unescapeUrl } from "node:querystring";
import { resolvePointer } from "../json/pointer.js";
import { isJsonObject, type JsonObject } from "../json/values.js";

/** Gives the schema that a reference in `holder` names, if the document has it. Nothing is ever fetched. */
export type Resolve = (holder: JsonObject, reference: string) => JsonObject | boolean | undefined;

export function createRefResolver(root: JsonObject): Resolve {
  // A fragment is relative to the nearest schema with an `$id`: its resource.
  const resourceByHolder = new Map<JsonObject, JsonObject>();
  const resources = new Map<string, JsonObject>();
  const anchors = new Map<JsonObject, Map<string, JsonObject>>();

  function index(node: unknown, outer: JsonObject): void {
    if (Array.isArray(node)) for (const item of node) index(item, outer);
    if (!isJsonObject(node)) return;
    const [address, fragment] = typeof node.$id === "string" ? node.$id.split("#") : [];
    const resource = address ? node : outer;
    if (address) resources.set(address, node);
    const anchor = node.$anchor ?? node.$dynamicAnchor ?? fragment;
    if (typeof anchor === "string") anchors.set(resource, (anchors.get(resource) ?? new Map()).set(anchor, node));
    if ("$ref" in node) resourceByHolder.set(node, resource);
    for (const key in node) index(node[key], resource);
  }
  index(root, root);

  return (holder, reference) => {
    const [address, encoded = ""] = reference.split("#");
    const resource = address ? resources.get(address) : resourceByHolder.get(holder);
    if (!resource) return undefined;
    const target = anchors.get(resource)?.get(unescapeUrl(encoded)) ?? resolvePointer(resource, `#${encoded}`);
    return isJsonObject(target) || typeof target === "boolean" ? target : undefined;
  };
}
