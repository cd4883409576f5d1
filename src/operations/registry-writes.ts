/** Registering, changing and deactivating tools. */
import { z } from "zod";
import { FILE_FORMATS } from "../features/registry/formats/file-format.js";
import { importTools } from "../features/registry/formats/import-export.js";
import { noToolsError, type ToolFile } from "../features/registry/formats/tool-file.js";
import type { WrittenTool } from "../features/registry/tools/commit.js";
import { invalidRequest, toolWriteSchema } from "../features/registry/tools/document.js";
import { jsonObject } from "../lib/json/object-schema.js";
import { counted } from "../lib/text.js";
import { type Context, operation, readInput } from "./operation.js";
import { flag, type RegistryEntry, registryEntry, text, toolId, toolStatus } from "./schemas.js";
import { figure, sentences } from "./text/text.js";
import { entryEtag, versionedEntry, writeLines } from "./tool-entries.js";
import { fieldFlags, fieldOptions, readFields, readToolFileAt } from "./tool-fields.js";

const anyTool = z.union([
  toolWriteSchema.extend({ name: z.string(), inputSchema: jsonObject }),
  z.looseObject({ type: z.literal("function") }).describe("An OpenAI function tool"),
  z.looseObject({ name: z.string(), input_schema: jsonObject }).describe("An Anthropic tool"),
]);
const toolFile = z.union([
  anyTool,
  z.array(anyTool),
  z.object({ server: z.string().nullish(), tools: z.array(anyTool) }),
]);

const importOptions = {
  server: text("For the tools that name none. A `server` beside `tools` in the file comes first").min(1).optional(),
  replace: flag("Replace the tools that exist. One that is the same gets no new version"),
};

const importReply = z.object({
  tools: z.array(
    z.object({
      tool_id: z.string(),
      server: z.string(),
      name: z.string(),
      status: toolStatus.describe("Look here for tools that the scanner has quarantined"),
      status_reason: z.string().optional(),
      registry_version: z.int(),
      outcome: z.enum(["created", "updated", "unchanged"]),
    }),
  ),
  created: z.int(),
  updated: z.int(),
  unchanged: z.int(),
  warnings: z.array(z.string()),
});

interface Import {
  written: WrittenTool[];
  warnings: string[];
  /** Set when the file was one bare tool, whose entry is then the reply. */
  only?: WrittenTool;
}

function importDocument({ written, warnings }: Import) {
  const count = (wanted: WrittenTool["outcome"]) => written.filter(({ outcome }) => outcome === wanted).length;
  return {
    tools: written.map(({ tool: { id, server, name, status, statusReason }, version, outcome }) => ({
      tool_id: id,
      server,
      name,
      status,
      status_reason: statusReason,
      registry_version: version,
      outcome,
    })),
    created: count("created"),
    updated: count("updated"),
    unchanged: count("unchanged"),
    warnings,
  };
}

const writtenEntry: (written: WrittenTool, context: Context) => Promise<RegistryEntry> = versionedEntry;

const target = {
  tool_id: toolId,
  if_match: text(
    "Refuse with `precondition_failed` unless the tool still has this ETag or `registry_version`",
  ).optional(),
};
const ifVersion = { if_match: "--if-version <n>" };

export const operations = [
  operation({
    name: "registerTools",
    summary: "Register a tool, or all of a file's tools",
    description:
      "All of the tools are stored, or none. Each may be in Toolcaddy's, MCP's, OpenAI's or Anthropic's shape. A server is made by its first tool. Over REST, one bare tool is answered with its entry and a `Location`.",
    access: "registrar",
    input: { ...importOptions, file: z.custom<ToolFile | undefined>() },
    output: z.union([importReply, registryEntry]),
    async run({ file, ...options }, { gateway, caller, log }): Promise<Import> {
      if (!file) throw noToolsError();
      const written = await importTools(gateway.registry, caller, file, options);
      for (const warning of file.warnings) log.warn(warning);
      return { written, warnings: file.warnings, only: file.single ? written[0] : undefined };
    },
    json: (done: Import, context: Context) => (done.only ? versionedEntry(done.only, context) : importDocument(done)),
    route: "POST /tools/registry",
    http: {
      statuses: [201],
      body: { key: "file", schema: toolFile, raw: "file" },
      reply: ({ only }) => ({ headers: { location: only && `/api/v1/tools/registry/${only.tool.id}` } }),
      etag: (body, { only }) => only && entryEtag(body, only),
    },
    command: {
      usage: "registry import <file>",
      reads: readInput({
        input: {
          file: text("JSON, JSON Lines or YAML, of 32 MB at most; `-` for stdin"),
          format: z.enum(FILE_FORMATS).optional().describe("By default it goes by the file's name, and else its text"),
          ...importOptions,
        },
        read: async ({ file, format, ...options }, files) => ({
          ...options,
          file: await readToolFileAt(files, file, format),
        }),
      }),
      // The command reports on one tool as it does on many.
      around: async (run) => ({ ...(await run()), only: undefined }),
      text(result) {
        const done = importDocument(result);
        const counts = (["created", "updated", "unchanged"] as const).map((key) => `${figure(done[key])} ${key}`);
        const held = done.tools.filter(({ status }) => status === "quarantined").length;
        return sentences(
          `Imported ${counted(done.tools.length, "tool")}: ${counts.join(", ")}.`,
          held > 0 && `${figure(held)} held for review: run toolcaddy quarantine`,
        );
      },
    },
  }),

  operation({
    name: "addTool",
    summary: "Register a tool",
    description: "With no `inputSchema`, it takes any object.",
    access: "registrar",
    input: { tool: jsonObject },
    output: registryEntry,
    run: async ({ tool }, { gateway, caller }) => (await gateway.registry.create(caller, [tool]))[0] as WrittenTool,
    json: writtenEntry,
    command: {
      usage: "registry add <server> <name> [description]",
      reads: readInput({
        input: {
          server: text("Its server, which its first tool makes"),
          name: text("Its name"),
          description: text("What it does").optional(),
          ...fieldOptions,
        },
        flags: { ...fieldFlags, description: { parse: (given) => given || undefined } },
        read: async ({ file, set, ...named }, files) => ({
          tool: { inputSchema: { type: "object" }, ...(await readFields(files, { file, set })), ...named },
        }),
      }),
      text: writeLines,
    },
  }),

  operation({
    name: "updateTool",
    summary: "Change a registered tool, or set overrides on a synced one",
    description:
      "Fields with `name` and `inputSchema` replace the tool's. Any others change only themselves, and `null` clears one. Read-only fields are ignored.",
    access: "registrar",
    input: { ...target, fields: z.unknown() },
    output: registryEntry,
    run: ({ tool_id, fields, if_match }, { gateway, caller }) =>
      gateway.registry.update(caller, tool_id, fields, { ifMatch: if_match }),
    json: writtenEntry,
    route: "PUT /tools/registry/{tool_id}",
    http: { body: { key: "fields", schema: toolWriteSchema, raw: "json" }, etag: entryEtag },
    command: {
      usage: "registry update <tool-id>",
      reads: readInput({
        input: { ...target, ...fieldOptions },
        flags: { ...ifVersion, ...fieldFlags },
        async read(given, files) {
          if (given.file || given.set) return { ...given, fields: await readFields(files, given) };
          throw invalidRequest("There is nothing to change.", "Add --set KEY=VALUE, or --file FILE.");
        },
      }),
      text: writeLines,
    },
  }),

  operation({
    name: "deleteTool",
    summary: "Deactivate a tool, keeping its history",
    description: "To restore it, set `active` to true.",
    access: "registrar",
    input: target,
    output: registryEntry,
    run: ({ tool_id, if_match }, { gateway, caller }) =>
      gateway.registry.remove(caller, tool_id, { ifMatch: if_match }),
    json: writtenEntry,
    route: "DELETE /tools/registry/{tool_id}",
    http: { etag: entryEtag },
    command: { usage: "registry remove <tool-id>", flags: ifVersion, text: writeLines },
  }),

  operation({
    name: "rollBackTool",
    summary: "Make a new version of a tool with an earlier one's content",
    description: "On a synced tool, that restores only the overrides.",
    access: "registrar",
    input: { ...target, version: z.int().min(1).describe("The version to go back to") },
    output: registryEntry,
    run: ({ tool_id, version, if_match }, { gateway, caller }) =>
      gateway.registry.rollback(caller, tool_id, version, { ifMatch: if_match }),
    json: writtenEntry,
    route: "POST /tools/registry/{tool_id}/rollback",
    http: { etag: entryEtag },
    command: { usage: "registry rollback <tool-id> <version>", flags: ifVersion, text: writeLines },
  }),
];
