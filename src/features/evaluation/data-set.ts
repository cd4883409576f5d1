import { closest } from "fastest-levenshtein";
import { z } from "zod";
import { fault, type Placed, readRecords } from "./records.js";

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
  const seen = new Map<string, Placed<unknown>>();
  const records = [];
  for (const file of files) records.push(await readRecords(file, toolSchema, TOOL_SHAPE));
  return records.flat().map((record) => {
    const { value } = record;
    const path = `${value.server}/${value.name}`;
    const id = value.id ?? path;
    for (const label of new Set([id, path])) {
      const first = seen.get(label);
      const place = first?.file === record.file ? "" : ` of ${first?.file}`;
      if (first) throw fault(record, `"${label}" is also on line ${first.line}${place}`, "List each tool once.");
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
    const idOf = (label: string) => {
      const id = toolIds.has(label) ? label : aliases?.get(label);
      if (id !== undefined) return id;
      const nearest = closest(label.slice(0, MAX_COMPARED_LABEL), [...toolIds]);
      const hint = `Write each tool as server/name, or as its id. The nearest is "${nearest}".`;
      throw fault(record, `there is no tool "${label}"`, hint);
    };
    const idsOf = (labels: string[]) => [...new Set(labels.map(idOf))];
    const { id, query, context, kind } = record.value;
    const relevant = idsOf(record.value.relevant ?? []);
    const groups = ALL_NEEDED.includes(kind ?? "") ? relevant.map((tool) => [tool]) : [relevant];
    const given = record.value.needs?.map(idsOf) ?? [];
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
