/** A tool's versions: each is its definition with its stored metadata. */
import { z } from "zod";
import { toolDiff, toolHistory, toolVersion } from "../features/registry/changes/history.js";
import { writeYaml } from "../features/registry/formats/yaml.js";
import { toolDocumentSchema } from "../features/registry/tools/document.js";
import { jsonObject } from "../lib/json/object-schema.js";
import { operation } from "./operation.js";
import { count, flag, nextCursor, pageSize, text, texts, time, toolId } from "./schemas.js";
import { diffLines, fileLines, localTime, oneLine, paint, paragraphs, sentences } from "./text/text.js";
import { changeLines } from "./tool-entries.js";

const versionNumber = (description: string) => count(description).min(1);

const comparison = {
  breaking: z.boolean().describe("Whether a caller that worked before may now fail"),
  changes: z.array(
    z.object({
      path: text("Such as `input.filter.tags[]`, `output.id` or `scopes`"),
      message: z.string(),
      breaking: z.boolean(),
    }),
  ),
};
const version = z.object({
  version: z.int(),
  changed_at: time,
  author: text("Null when the tool's source made it").nullable(),
  fingerprint: z.string(),
  ...comparison,
});
const versionPage = z.object({ versions: z.array(version), next_cursor: nextCursor });
const versionDiff = z.object({
  from: z.int().nullable(),
  to: z.int(),
  ...comparison,
  diff: texts("The lines of a unified diff"),
});

export type VersionPage = z.infer<typeof versionPage>;
export type VersionDiff = z.infer<typeof versionDiff>;

export const operations = [
  operation({
    name: "listToolVersions",
    summary: "List a tool's versions, newest first, with what each changed",
    access: "registrar",
    input: {
      tool_id: toolId,
      limit: pageSize(100, 20),
      cursor: versionNumber("The `next_cursor` of the page before").optional(),
    },
    output: versionPage,
    run: ({ tool_id, ...page }, { gateway, caller }) => toolHistory(gateway, caller, tool_id, page),
    route: "GET /tools/registry/{tool_id}/versions",
    command: {
      usage: "registry history <tool-id>",
      text: ({ versions, next_cursor }) =>
        paragraphs(
          versions.flatMap(({ version, changed_at, author, changes }) => [
            `${paint.bold(`Version ${version}`)}, ${localTime(changed_at)}, by ${oneLine(author ?? "its source")}`,
            ...changeLines(changes),
          ]),
          sentences(next_cursor && `For older ones, add --cursor ${next_cursor}`),
        ),
    },
  }),

  operation({
    name: "getToolVersion",
    summary: "Read a tool as it was in one version",
    access: "registrar",
    input: { tool_id: toolId, version: versionNumber("Counted from 1") },
    output: version.extend({ tool: toolDocumentSchema }),
    run: ({ tool_id, version }, { gateway, caller }) => toolVersion(gateway, caller, tool_id, version),
    route: "GET /tools/registry/{tool_id}/versions/{version}",
  }),

  operation({
    name: "showStoredTool",
    summary: "Print what is stored of a tool, as YAML that `registry update` takes",
    access: "registrar",
    input: { tool_id: toolId, at: versionNumber("As it was in this version").optional() },
    output: jsonObject.describe("The tool's fields, with `tool_id` and `registry_version`"),
    async run({ tool_id, at }, { gateway, caller }) {
      const { id } = await gateway.registry.tool(caller, tool_id);
      return { id, ...(await toolVersion(gateway, caller, id, at)) };
    },
    json: ({ id, tool, version }: { id: string } & Awaited<ReturnType<typeof toolVersion>>) => ({
      ...tool,
      tool_id: id,
      registry_version: version,
    }),
    command: {
      usage: "registry show <tool-id>",
      text: ({ id, tool, version, changed_at }) => [
        paint.dim(`# ${id}, version ${version} of ${localTime(changed_at)}`),
        ...fileLines(writeYaml(tool)),
      ],
    },
  }),

  operation({
    name: "diffToolVersions",
    summary: "Compare two versions of a tool",
    description: "To see what a rollback would do, give the later version as `from`.",
    access: "registrar",
    input: {
      tool_id: toolId,
      from: versionNumber("A version. By default, the one before `to`").optional(),
      to: versionNumber("Another. By default, the latest").optional(),
    },
    output: versionDiff,
    run: ({ tool_id, from, to }, { gateway, caller }) => toolDiff(gateway, caller, tool_id, { from, to }),
    route: "GET /tools/registry/{tool_id}/diff",
    command: {
      usage: "registry diff <tool-id> [from] [to]",
      switches: { check: flag("Exit with 1 if a change is breaking") },
      failed: ({ breaking }, input) => breaking && "check" in input,
      text({ from, to, breaking, changes, diff }, { input: { tool_id } }) {
        const effect = breaking ? "may break callers" : diff.length > 0 ? "breaks no caller" : "changes nothing";
        const heading =
          from === null
            ? `Version ${to} is the first of ${tool_id}.`
            : `Taking ${tool_id} from version ${from} to ${to} ${effect}.`;
        return paragraphs([oneLine(heading), ...changeLines(changes)], diffLines(diff));
      },
    },
  }),
];
