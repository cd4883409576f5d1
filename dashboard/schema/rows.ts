import type { JsonObject } from "../../src/lib/json/values.js";
import { type Property, type Shape, shapeOf } from "./shape.js";

const MAX_ROWS = 300;

export interface Row extends Property {
  /** What leads to it, as in `edits[].`. Empty at the top. */
  parent: string;
}

/** A schema's properties, each followed by its own. One that contains itself is opened once. */
export function rowsOf(schema: JsonObject): { rows: Row[]; cut: boolean } {
  const rows: Row[] = [];
  function walk(shape: Shape, path: string, open: readonly string[]): void {
    if (rows.length > MAX_ROWS || (shape.reference && open.includes(shape.reference))) return;
    const within = shape.reference ? [...open, shape.reference] : open;
    if (shape.kind === "list") walk(shape.item(), `${path}[]`, within);
    if (shape.kind !== "object") return;
    const parent = path && `${path}.`;
    for (const property of shape.properties()) {
      rows.push({ ...property, parent });
      walk(property.shape, parent + property.name, within);
    }
  }
  walk(shapeOf(schema, schema), "", ["#"]);
  return { rows: rows.slice(0, MAX_ROWS), cut: rows.length > MAX_ROWS };
}
