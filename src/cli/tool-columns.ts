import type { Tool } from "../domain/tool.js";
import type { Column } from "./terminal/table.js";
import { oneLine, paint } from "./terminal/text.js";

type ToolColumn = Column<{ tool: Tool }>;

const SAFETY_COLOURS = { read: paint.green, write: paint.yellow, privileged: paint.magenta, destructive: paint.red };

/** The first sentence, as far as a table could show it. */
function gist({ metadata, description }: Tool): string {
  const text = oneLine(metadata.summary ?? description);
  return /^.{20,200}?(?:[.!?](?= |$)|。)|^.{0,200}/u.exec(text)?.[0] ?? "";
}

export const idColumn: ToolColumn = { heading: "TOOL", cell: ({ tool }) => tool.id, colour: (id) => paint.bold(id) };

export const safetyColumn: ToolColumn = {
  heading: "SAFETY",
  cell: ({ tool }) => tool.safety,
  colour: (text, { tool }) => SAFETY_COLOURS[tool.safety](text),
};

export const descriptionColumn: ToolColumn = { heading: "DESCRIPTION", cell: ({ tool }) => gist(tool), elastic: true };
