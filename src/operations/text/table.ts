import stringWidth from "string-width";
import { type Line, oneLine, paint } from "./text.js";

export interface Column<Row> {
  heading: string;
  cell(row: Row): string | null | undefined;
  align?: "right";
  colour?(text: string, row: Row): string;
  /** Prose, which is cut to the room that the other columns leave. The rest are never cut, so ids can be copied. */
  elastic?: boolean;
}

const GAP = "  ";
/** With less room than this, an elastic column is left out. */
const MIN_ELASTIC_WIDTH = 12;
const graphemes = new Intl.Segmenter();

function cut(text: string, width: number): string {
  if (stringWidth(text) <= width) return text;
  let kept = "";
  let used = 0;
  for (const { segment } of graphemes.segment(text)) {
    used += stringWidth(segment);
    if (used >= width) break;
    kept += segment;
  }
  return `${kept.trimEnd()}…`;
}

function layOut<Row>(rows: readonly Row[], columns: readonly Column<Row>[], terminalWidth: number): string[] {
  const measured = columns.map((column) => {
    const cells = [column.heading, ...rows.map((row) => oneLine(column.cell(row) ?? ""))];
    return { ...column, cells, width: cells.reduce((widest, cell) => Math.max(widest, stringWidth(cell)), 0) };
  });
  const room = measured.reduce((left, { elastic, width }) => left - (elastic ? 0 : width + GAP.length), terminalWidth);
  const shown = measured.filter(({ elastic }) => !elastic || room >= MIN_ELASTIC_WIDTH);

  return [undefined, ...rows].map((row, line) =>
    shown
      .map(({ cells, width, elastic, align, colour }) => {
        const fit = elastic ? Math.min(width, room) : width;
        const text = cut(cells[line] ?? "", fit);
        const padding = " ".repeat(Math.max(0, fit - stringWidth(text)));
        const painted = row === undefined ? paint.dim(text) : (colour?.(text, row) ?? text);
        return align === "right" ? padding + painted : painted + padding;
      })
      .join(GAP)
      .trimEnd(),
  );
}

/** Headings and rows, fitted to the terminal. At most one column is elastic. With no rows it gives `whenEmpty`. */
export function table<Row>(rows: readonly Row[], columns: readonly Column<Row>[], ...whenEmpty: string[]): Line[] {
  return rows.length > 0 ? [{ fit: (width) => layOut(rows, columns, width) }] : whenEmpty;
}
