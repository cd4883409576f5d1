import { type Document, dump, type Node, SCALAR_STYLE, strTag, visit } from "js-yaml";
import { exactDigits } from "../../../lib/json/exact.js";
import { isMeantAsText, type Spot } from "./yaml-scalars.js";

const textOf = (node: Node | undefined) => (node?.kind === "scalar" ? node.value : undefined);

function writeLongNumber(node: Node): void {
  const digits = exactDigits(textOf(node));
  if (digits === undefined) return;
  const tag = `tag:yaml.org,2002:${/^-?\d+$/.test(digits) ? "int" : "float"}`;
  Object.assign(node, { value: digits, tag, style: SCALAR_STYLE.PLAIN });
}

/** A schema may really give a string the default 5. A tag keeps the reader from taking that for a slip. */
function tagIfMisread(node: Node, spot: Spot): void {
  if (node.kind === "sequence") for (const item of node.items) tagIfMisread(item, spot);
  if (node.kind !== "scalar" || node.tagged || node.tag === strTag.tagName || !isMeantAsText(node.value, spot)) return;
  Object.assign(node, { tagged: true, tag: `!!${node.tag.split(":").at(-1)}` });
}

function keepValues(documents: Document[]): void {
  visit(documents, writeLongNumber);
  visit(documents, (node) => {
    if (node.kind !== "mapping") return;
    const type = textOf(node.items.find(({ key }) => textOf(key) === "type")?.value);
    for (const { key, value } of node.items) tagIfMisread(value, { key: textOf(key) ?? "", type, ofTool: false });
  });
}

/** Text that YAML 1.1 or 1.2 would read as anything else is quoted. */
export function writeYaml(value: unknown): string {
  return dump(value, { noRefs: true, skipInvalid: true, lineWidth: -1, quoteStyle: "double", transform: keepValues });
}
