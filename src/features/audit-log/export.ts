import type { AuditEntry } from "../../domain/event.js";
import { stringifyJson } from "../../lib/json/exact.js";

export const EXPORT_FORMATS = ["jsonl", "csv"] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

const COLUMNS = [
  ...(["id", "at", "kind", "outcome", "principal", "tenant", "profile", "surface"] as const),
  ...(["server", "tool_id", "duration_ms", "query_id", "detail"] as const),
] satisfies (keyof AuditEntry)[];
/** What a terminal would obey, or a reader of lines would split at. */
const UNSEEN = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;

const visible = (text: string) =>
  text.replace(UNSEEN, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** One piece of text for each page, and one line for each entry. */
export async function* exportText(pages: AsyncIterable<AuditEntry[]>, format: ExportFormat): AsyncGenerator<string> {
  if (format === "jsonl") {
    for await (const page of pages) yield page.map((entry) => `${visible(stringifyJson(entry))}\n`).join("");
    return;
  }
  const { stringify } = await import("csv-stringify/sync");
  let header = true;
  for await (const page of pages) {
    yield stringify(page, {
      header,
      columns: COLUMNS,
      record_delimiter: "windows",
      escape_formulas: true,
      // A spreadsheet that splits at semicolons would otherwise find a formula inside a cell.
      quoted_match: /;/,
      cast: { string: visible, object: (detail) => visible(stringifyJson(detail)) },
    });
    header = false;
  }
}
