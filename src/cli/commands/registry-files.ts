import { writeFile } from "node:fs/promises";
import { text as readAll } from "node:stream/consumers";
import { type FileFormat, formatOfFile } from "../../features/registry/formats/file-format.js";
import {
  type ExportShape,
  exportTools,
  type ImportOptions,
  importTools,
} from "../../features/registry/formats/import-export.js";
import { writeTools } from "../../features/registry/formats/tool-file.js";
import { invalidRequest } from "../../features/registry/tools/document.js";
import type { ToolFilter } from "../../features/registry/tools/filter.js";
import { messageOf } from "../../lib/errors.js";
import { importDocument } from "../../operations/tool-documents.js";
import { type GlobalOptions, report } from "../session.js";
import { fileLines } from "../terminal/output.js";
import { counted, figure, plainText } from "../terminal/text.js";
import { toolFileAt } from "../tool-fields.js";

interface FileOptions extends GlobalOptions {
  format?: FileFormat;
}

export async function importFile(options: FileOptions & ImportOptions, path: string): Promise<void> {
  const file = await toolFileAt(path, options.format);
  return report(options, async ({ gateway, caller, log }) => {
    const done = importDocument(await importTools(gateway.registry, caller, file, options), file.warnings);
    for (const warning of file.warnings) log.warn(warning);
    const counts = (["created", "updated", "unchanged"] as const).map((key) => `${figure(done[key])} ${key}`);
    const held = done.tools.filter(({ status }) => status === "quarantined").length;
    return {
      json: () => done,
      lines: () => [
        `Imported ${counted(done.tools.length, "tool")}: ${counts.join(", ")}.`,
        ...(held > 0 ? [`${figure(held)} held for review: run toolcaddy quarantine`] : []),
      ],
    };
  });
}

export async function exportFile(
  options: FileOptions & ToolFilter & { shape: ExportShape },
  path = "-",
): Promise<void> {
  const format = options.format ?? formatOfFile(path) ?? "json";
  if (options.json && path === "-" && format !== "json") {
    throw invalidRequest(`--json and --format ${format} can't both go to stdout.`, "Name a file, or leave one out.");
  }
  return report(options, async ({ gateway, caller }) => {
    if (options.origin?.includes("synced")) await gateway.catalog.waitForListings();
    const tools = await exportTools(gateway.registry, caller, options.shape, options);
    const text = await readAll(writeTools(tools, format));
    if (path === "-") return { json: () => ({ tools }), lines: () => fileLines(text) };
    await writeFile(path, text).catch((error: unknown) => {
      throw invalidRequest(`${path} can't be written: ${messageOf(error)}`, "Name a file in a folder that exists.");
    });
    return {
      json: () => ({ file: path, exported: tools.length }),
      lines: () => [`Exported ${counted(tools.length, "tool")} to ${plainText(path)}.`],
    };
  });
}
