/** Reads an evaluation's files: the tools to search, and the queries with the tools that each should find. */
import { closest } from "fastest-levenshtein";
import { parse } from "jsonc-parser";
import { z } from "zod";
import { buildTool } from "../../catalog/build-tool.js";
import { readText } from "../../config/document.js";
import type { Tool } from "../../domain/tool.js";
import { GatewayError, messageOf } from "../../lib/errors.js";
import { fingerprintJson } from "../../lib/json/fingerprint.js";
import { LINE_BREAK, parseJsonc } from "../../lib/json/jsonc.js";

interface Located<T> {
  value: T;
  file: string;
  line: number;
}

const FORMAT = "The file needs one JSON object on each line, or one JSON list of objects.";

function invalidRecord({ file, line }: { file: string; line?: number }, cause: string, hint: string): GatewayError {
  const place = line === undefined ? file : `${file}, line ${line}`;
  return new GatewayError("request_invalid", `${place}: ${cause}.`, { hint, details: { file, line } });
}

function jsonLines(file: string, text: string): Located<unknown>[] {
  return text.split(LINE_BREAK).flatMap((source, at) => {
    if (source.trim() === "") return [];
    try {
      return { value: JSON.parse(source), file, line: at + 1 };
    } catch (error) {
      throw invalidRecord({ file, line: at + 1 }, `not JSON (${messageOf(error)})`, FORMAT);
    }
  });
}

function jsonList(file: string, text: string): Located<unknown>[] {
  const tree = parseJsonc(text, (line, cause) => invalidRecord({ file, line }, `not JSON (${cause})`, FORMAT));
  let line = 1;
  return (tree?.children ?? []).map((node, at, nodes) => {
    line += text.slice(nodes[at - 1]?.offset ?? 0, node.offset).split(LINE_BREAK).length - 1;
    return { value: parse(text.slice(node.offset, node.offset + node.length)), file, line };
  });
}

/** The objects in a file of JSON Lines or a JSON list, each with the line that it starts on. */
export async function readRecords<T>(file: string, schema: z.ZodType<T>, shape: string): Promise<Located<T>[]> {
  const text = await readText(file).catch((error: unknown) => {
    throw invalidRecord({ file }, messageOf(error), FORMAT);
  });
  const records = text.trimStart().startsWith("[") ? jsonList(file, text) : jsonLines(file, text);
  if (records.length === 0) throw invalidRecord({ file }, "it is empty", FORMAT);
  return records.map((record) => {
    const result = schema.safeParse(record.value);
    if (result.success) return { ...record, value: result.data };
    const causes = result.error.issues.map(({ path, message }) => `${path.join(".") || "the entry"}: ${message}`);
    throw invalidRecord(record, causes.join("; "), shape);
  });
}

const text = z.string().trim().min(1);
const toolSchema = z.looseObject({
  id: text.nullish(),
  server: text,
  name: text,
  description: z.string().nullish(),
  serverDescription: z.string().nullish(),
});
const querySchema = z
  .object({
    id: z.union([text, z.number()]).nullish(),
    query: text,
    context: z.string().nullish(),
    kind: text.normalize("NFKC").toLowerCase().nullish(),
    relevant: z.array(text).nullish(),
    needs: z.array(z.array(text).min(1)).nullish(),
  })
  .refine(({ relevant, needs }) => relevant ?? needs, {
    path: ["relevant"],
    error: "expected a list of tools, which is empty if nothing fits",
  });
const TOOL_SHAPE = 'A tool looks like {"server": "mail", "name": "send", "description": "...", "inputSchema": {...}}.';
const QUERY_SHAPE = 'A query looks like {"query": "email the report", "relevant": ["mail/send"]}.';
/** In these kinds of query, every relevant tool is needed. In the others, any one will do. */
const ALL_NEEDED = ["multi", "all-of"];
const MAX_COMPARED_LABEL = 200;

/** A tool's definition, with its server. Queries refer to it by `id`, which is `server/name` unless given. */
export type JudgedTool = z.infer<typeof toolSchema> & { id: string };

export interface JudgedQuery {
  id: string;
  query: string;
  context?: string;
  kind: string;
  /** Groups of interchangeable tools. Empty when nothing fits. */
  needs: string[][];
}

export async function readTools(...files: string[]): Promise<JudgedTool[]> {
  const seen = new Map<string, Located<unknown>>();
  const records = [];
  for (const file of files) records.push(await readRecords(file, toolSchema, TOOL_SHAPE));
  return records.flat().map((record) => {
    const { value } = record;
    const path = `${value.server}/${value.name}`;
    const id = value.id ?? path;
    for (const label of new Set([id, path])) {
      const first = seen.get(label);
      const place = first?.file === record.file ? "" : ` of ${first?.file}`;
      if (first)
        throw invalidRecord(record, `"${label}" is also on line ${first.line}${place}`, "List each tool once.");
      seen.set(label, record);
    }
    return { ...value, id };
  });
}

/**
 * Refuses a query that expects a tool outside `toolIds`, as it would count as a miss whatever search did. `aliases`
 * gives the id for each other way to write a tool.
 */
export async function readQueries(
  file: string,
  toolIds: ReadonlySet<string>,
  aliases?: ReadonlyMap<string, string>,
): Promise<JudgedQuery[]> {
  return (await readRecords(file, querySchema, QUERY_SHAPE)).map((record) => {
    const resolveLabel = (label: string) => {
      const id = toolIds.has(label) ? label : aliases?.get(label);
      if (id !== undefined) return id;
      const nearest = closest(label.slice(0, MAX_COMPARED_LABEL), [...toolIds]);
      const hint = `Write each tool as server/name, or as its id. The nearest is "${nearest}".`;
      throw invalidRecord(record, `there is no tool "${label}"`, hint);
    };
    const resolveLabels = (labels: string[]) => [...new Set(labels.map(resolveLabel))];
    const { id, query, context, kind } = record.value;
    const relevant = resolveLabels(record.value.relevant ?? []);
    const groups = ALL_NEEDED.includes(kind ?? "") ? relevant.map((tool) => [tool]) : [relevant];
    const given = record.value.needs?.map(resolveLabels) ?? [];
    const needs = given.length > 0 ? given : groups.filter((group) => group.length > 0);
    return {
      id: String(id ?? record.line),
      query,
      ...(context && { context }),
      kind: kind ?? (["none", "single"][needs.length] || "multi"),
      needs,
    };
  });
}

/** The tools that an evaluation searches, by the id that its queries and its report use. */
export type EvaluationTools = ReadonlyMap<string, Tool>;

/**
 * The tools as a gateway would build them from their servers' listings. `category` is dropped, since no server lists
 * one.
 */
export function buildEvaluationTools(judged: readonly JudgedTool[]): EvaluationTools {
  const descriptions = new Map(judged.flatMap((tool) => (tool.serverDescription ? [[tool.server, tool]] : [])));
  return new Map(
    judged.map(({ id, server, serverDescription: _about, category: _category, ...definition }) => {
      const owner = { name: server, description: descriptions.get(server)?.serverDescription ?? undefined };
      return [id, buildTool(owner, { definition, fingerprint: fingerprintJson(definition) })];
    }),
  );
}

/** The tools that a gateway would index. */
export function searchableTools(candidates: EvaluationTools): Tool[] {
  return [...candidates.values()].filter(({ status }) => status === "active");
}

/** The other ways in which a query may write each tool. */
export function toolAliases(candidates: EvaluationTools): Map<string, string> {
  return new Map(
    [...candidates].flatMap(([id, tool]) =>
      [`${tool.server}/${tool.name}`, tool.id, tool.alias ?? tool.id].map((label) => [label, id] as const),
    ),
  );
}
