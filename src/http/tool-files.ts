import type { FastifyInstance } from "fastify";
import type { FileFormat } from "../features/registry/formats/file-format.js";
import { readToolFile } from "../features/registry/formats/tool-file.js";

/** A reply has the first of each. None is a type that a page on another site can send without asking. */
export const MEDIA_TYPES = {
  json: ["application/json"],
  jsonl: ["application/x-ndjson", "application/ndjson", "application/jsonl", "application/x-jsonlines"],
  yaml: ["application/yaml", "application/x-yaml", "text/yaml", "text/x-yaml"],
} as const satisfies Record<FileFormat, readonly string[]>;

/** Makes the body of each of this plugin's routes a `ToolFile`. */
export function takeToolFiles(app: FastifyInstance): void {
  app.removeAllContentTypeParsers();
  for (const [format, types] of Object.entries(MEDIA_TYPES)) {
    app.addContentTypeParser<Buffer>([...types], { parseAs: "buffer" }, (_: unknown, bytes: Buffer) =>
      readToolFile(bytes, format as FileFormat),
    );
  }
}
