/** Keeps the vector table's rows in the store by segment, so that a start neither writes passages nor reads a row for each tool. */
import type { Tool } from "../../domain/tool.js";
import type { DerivedPartStore } from "../../store/derived-parts.js";
import { type Segment, segmentsOf } from "../segments.js";
import { rememberVectorKey, toolVectorKey } from "./passages.js";
import type { Rows, VectorTable } from "./table.js";

/** Fills the table with what the store has for these tools. Returns the function that stores the segments that are whole by then. */
export async function restoreRows(tools: readonly Tool[], table: VectorTable, store: DerivedPartStore, model: string) {
  const missing = new Set<Segment>();
  for await (const [segment, rows] of store.read<Segment, Rows>(segmentsOf(tools, "vectors", model))) {
    if (rows && rows.dimension === (table.dimension ?? rows.dimension)) {
      table.setRows(rows);
      for (const [at, tool] of segment.tools.entries()) rememberVectorKey(tool, rows.keys[at] as string);
    } else missing.add(segment);
  }
  return (latest: VectorTable) =>
    store.write([...missing], (segment) => {
      const rows = latest.getRows(segment.tools.map(toolVectorKey));
      return rows && missing.delete(segment) ? rows : undefined;
    });
}
