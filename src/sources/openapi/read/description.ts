import { unescape as decodePercent } from "node:querystring";
import { type JsonObject, objectOf } from "../../../lib/json/values.js";

const MAX_HOPS = 32;
/** Stands for the address of a description that is written into its entry. */
export const INLINE = "inline:/";

export const textAt = (value: unknown): string | undefined => (typeof value === "string" && value.trim()) || undefined;

/** An OpenAPI document, and those that it refers to, by address. One that can't be read is an `Error`. */
export class Description {
  /** Documents that were referred to and have not been loaded. */
  readonly wanted = new Set<string>();
  readonly isSwagger: boolean;

  constructor(
    readonly root: JsonObject,
    readonly address: string,
    private readonly others: ReadonlyMap<string, unknown>,
  ) {
    this.isSwagger = root.openapi === undefined;
  }

  /** Throws if there is nothing there. */
  target(reference: string): unknown {
    const [written = "", pointer = ""] = reference.split("#");
    let node = written ? this.document(written) : this.root;
    for (const step of decodePercent(pointer).split("/").slice(1)) {
      const key = step.replaceAll("~1", "/").replaceAll("~0", "~");
      node = typeof node === "object" && node && Object.hasOwn(node, key) ? Reflect.get(node, key) : undefined;
    }
    if (node === undefined || /^[^/]/.test(pointer)) throw new Error(`"#${pointer}" leads nowhere`);
    return node;
  }

  /** The object that a chain of references ends in, under the keys that stand beside them. */
  follow(value: unknown): JsonObject {
    let node = objectOf(value);
    for (let hops = 0; typeof node.$ref === "string"; hops++) {
      const { $ref, ...beside } = node;
      if (hops === MAX_HOPS) throw new Error(`"${$ref}" leads only to itself`);
      node = { ...objectOf(this.target($ref)), ...beside };
    }
    return node;
  }

  /** For a part that a call can do without. */
  peek(value: unknown): JsonObject {
    try {
      return this.follow(value);
    } catch {
      return {};
    }
  }

  private document(written: string): unknown {
    const address = new URL(written, this.address).href;
    if (address === this.address) return this.root;
    const document = this.others.get(address);
    if (document instanceof Error) throw document;
    if (this.others.has(address)) return document;
    this.wanted.add(address);
    throw new Error("it refers to more documents than the limit");
  }
}
