import stringWidth from "string-width";
import { io } from "../surroundings.js";
import { oneLine, paint } from "./text.js";

export interface Column<Row> {
  heading: string;
  cell(row: Row): string;
  align?: "right";
  colour?(text: string, row: Row): string;
  /** Prose, which is cut to the room that the other columns leave. The rest are never cut, so ids can be copied. */
  elastic?: boolean;
}

const GAP = "  ";
/** With less room than this, an elastic column is left out. */
const MIN_ELASTIC_WIDTH = 12;
const graphemes = new Intl.Segmenter();

function terminalWidth(): number {
  return io().stdout.columns || Number(io().env.COLUMNS) || Number.POSITIVE_INFINITY;
}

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

/** A line for the headings and one for each row, fitted to the terminal. At most one column is elastic. */
export function table<Row>(rows: readonly Row[], columns: readonly Column<Row>[]): string[] {
  const measured = columns.map((column) => {
    const cells = [column.heading, ...rows.map((row) => oneLine(column.cell(row)))];
    return { ...column, cells, width: cells.reduce((widest, cell) => Math.max(widest, stringWidth(cell)), 0) };
  });
  const room = measured.reduce(
    (left, { elastic, width }) => left - (elastic ? 0 : width + GAP.length),
    terminalWidth(),
  );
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

/** Labelled values, one a line. Those without a value are left out. */
export function facts(values: Record<string, string | undefined>): string[] {
  const given = Object.entries(values).filter(([, value]) => value);
  const width = Math.max(...given.map(([label]) => label.length));
  return given.map(([label, value = ""]) => paint.dim(label.padEnd(width)) + GAP + oneLine(value));
}

/** Blocks of lines, with a blank line between those that have any. */
export function paragraphs(...blocks: string[][]): string[] {
  return blocks.filter((block) => block.length > 0).flatMap((block, index) => (index > 0 ? ["", ...block] : block));
}
