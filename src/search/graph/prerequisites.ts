import type { Tool } from "../../domain/tool.js";
import { Suppliers, type Supply } from "./identifiers.js";
import { statedPrerequisites } from "./mentions.js";
import type { ToolSet } from "./tool-set.js";

export interface Prerequisite {
  tool: Tool;
  /** The operator's word, the description's, or our reading of the schemas and names. */
  basis: "declared" | "stated" | "inferred";
  reason: string;
}

/** Tools of which any one will do, best first. */
export type Alternatives = readonly Prerequisite[];

function inferred({ tool, argument, by }: Supply): Prerequisite {
  const reason = by === "output" ? `its output holds the required ${argument}` : `it looks up the required ${argument}`;
  return { tool, basis: "inferred", reason };
}

/** What must be called before each tool. A server is read when one of its tools is first asked about. */
export class Prerequisites {
  readonly #suppliers = new Map<string, Suppliers>();
  readonly #known = new Map<Tool, Alternatives[]>();

  constructor(private readonly set: ToolSet) {}

  of(tool: Tool): readonly Alternatives[] {
    const known = this.#known.get(tool) ?? this.#find(tool);
    this.#known.set(tool, known);
    return known;
  }

  #find(tool: Tool): Alternatives[] {
    // A declared list is complete, so an empty one turns derivation off.
    if (tool.metadata.requires) {
      return tool.metadata.requires.flatMap((reference): Alternatives[] => {
        const other = this.set.referredToBy(tool, reference);
        return other && other !== tool ? [[{ tool: other, basis: "declared", reason: "declared in requires" }]] : [];
      });
    }
    const stated = statedPrerequisites(tool, (name) => this.set.named(tool.server, name));
    const suppliers = this.#suppliers.get(tool.server) ?? new Suppliers(this.set.servers.get(tool.server) ?? []);
    this.#suppliers.set(tool.server, suppliers);
    const unmet = suppliers.of(tool).filter((supplies) => !supplies.some((supply) => stated.includes(supply.tool)));
    return [
      ...stated.map(
        (other): Alternatives => [{ tool: other, basis: "stated", reason: "the description says to call it first" }],
      ),
      ...unmet.map((supplies) => supplies.map(inferred)),
    ];
  }
}
