import { writeFile } from "node:fs/promises";
import { text as readAll } from "node:stream/consumers";
import { z } from "zod";
import { FILE_FORMATS, formatOfFile } from "../../features/registry/formats/file-format.js";
import { exportTools } from "../../features/registry/formats/import-export.js";
import { writeTools } from "../../features/registry/formats/tool-file.js";
import { invalidRequest } from "../../features/registry/tools/document.js";
import { messageOf } from "../../lib/errors.js";
import { counted } from "../../lib/text.js";
import { exportOptions, filterFlags } from "../../operations/registry.js";
import { fileLines, sentences } from "../../operations/text/text.js";
import { command } from "../command.js";
import { report } from "../session.js";

export const commands = [
  command({
    usage: "registry export [file]",
    summary: "Write the registered tools as a file that `registry import` takes",
    input: {
      file: z.string().default("-").describe("Where to write. `-` is stdout"),
      format: z.enum(FILE_FORMATS).optional().describe("By default it goes by the file's name, and else is JSON"),
      ...exportOptions,
    },
    flags: filterFlags,
    output: "`{ file, exported }`, or for stdout, `{ tools }`.",
    async run({ file, format = formatOfFile(file) ?? "json", shape, ...filter }, invocation) {
      if (invocation.options.json && file === "-" && format !== "json") {
        throw invalidRequest(
          `--json and --format ${format} can't both go to stdout.`,
          "Name a file, or leave one out.",
        );
      }
      return report(invocation, async ({ gateway, caller }) => {
        const tools = await exportTools(gateway.registry, caller, shape, filter);
        const text = await readAll(writeTools(tools, format));
        if (file === "-") return { json: () => ({ tools }), lines: () => fileLines(text) };
        await writeFile(invocation.path(file), text).catch((error: unknown) => {
          throw invalidRequest(`${file} can't be written: ${messageOf(error)}`, "Name a file in a folder that exists.");
        });
        return {
          json: () => ({ file, exported: tools.length }),
          lines: () => sentences(`Exported ${counted(tools.length, "tool")} to ${file}.`),
        };
      });
    },
  }),
];
