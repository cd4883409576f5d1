/** The REST reference, from the OpenAPI document of a gateway that has every optional route. */
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { loadConfig } from "../../src/config/load.js";
import { openGateway } from "../../src/gateway.js";
import { buildApp } from "../../src/http/app.js";
import { Drain } from "../../src/http/drain.js";
import { type DescribedRoute, listRoutes } from "../../src/http/openapi.js";
import { problemDocument } from "../../src/http/problems.js";
import { silentLog } from "../../src/lib/log.js";
import { SignInLinks } from "../../src/policy/identity/admin-token.js";
import { code, table } from "./markdown.js";

type Schema = z.core.JSONSchema.JSONSchema;

const INTRODUCTION = `# REST API

\`toolcaddy serve --http\` serves these routes, on \`127.0.0.1:7411\` by default. It also describes them in OpenAPI 3.1 at
\`/openapi.json\`, and as a page at \`/docs\`, which needs no token and loads nothing from another host.

- Send \`Authorization: Bearer TOKEN\`, unless a route says that it needs no token.
- A body is one JSON object in UTF-8, sent as \`application/json\`, of 32 MB at most. Numbers keep every digit in both directions.
- An unknown key or query parameter is refused by name. An optional key may be \`null\`.
- Repeat a query parameter that takes a list.
- Replies may gain keys, so ignore those that you don't know. In the tables, \`?\` marks a key that may be absent.
- A reply with an \`ETag\` can be asked for with \`If-None-Match\` where 304 is listed.

An error is an RFC 9457 document, sent as \`application/problem+json\`. [Errors](errors.md) lists the codes and their statuses.`;

/** The schemas that a value may have. Null is left out, and noted in the type. */
function branches(schema: Schema): Schema[] {
  const choices = schema.anyOf ?? schema.oneOf;
  return choices ? choices.filter(({ type }) => type !== "null").flatMap(branches) : [schema];
}

const itemSchema = ({ items }: Schema) => (typeof items === "object" ? (items as Schema) : undefined);

function typeName(schema: Schema): string {
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return [...new Set(choices.map(typeName))].join(" or ");
  const values = "const" in schema ? [schema.const] : schema.enum;
  if (values) return values.map(code).join(", ");
  const items = itemSchema(schema);
  return items ? `list of ${typeName(items)}` : (schema.format ?? [schema.type ?? "any"].flat().join(" or "));
}

function notes(schema: Schema): string {
  const all = [schema, ...branches(schema)].flatMap(
    ({ description, minimum, maximum, maxLength, maxItems, ...rest }) => [
      description,
      minimum !== undefined && (maximum === undefined ? `At least ${minimum}` : `From ${minimum} to ${maximum}`),
      maxLength !== undefined && `Up to ${maxLength.toLocaleString("en")} characters`,
      maxItems !== undefined && `Up to ${maxItems.toLocaleString("en")} items`,
      "default" in rest && `The default is ${code(JSON.stringify(rest.default))}`,
    ],
  );
  return [...new Set(all.filter(Boolean))].join(". ");
}

/** A row for each key, with nested ones under their paths. */
function keyRows(schema: Schema, path = ""): string[][] {
  return branches(schema).flatMap((branch) => {
    const items = itemSchema(branch);
    if (items) return keyRows(items, `${path}[]`);
    return Object.entries((branch.properties ?? {}) as Record<string, Schema>).flatMap(([key, value]) => {
      const name = path ? `${path}.${key}` : key;
      const row = [code(branch.required?.includes(key) ? name : `${name}?`), typeName(value), notes(value)];
      return [row, ...keyRows(value, name)];
    });
  });
}

/** A table for each object that a value may be. */
export function keyTables(schema: Schema): string {
  const tables = branches(schema).map((branch) => {
    const rows = keyRows(branch);
    return rows.length > 0 ? table(["Key", "Type", "Meaning"], rows) : notes(branch);
  });
  return tables.filter(Boolean).join("\n\nOr:\n\n");
}

export const replyTables = (schema: z.ZodType) =>
  keyTables(
    z.toJSONSchema(schema, {
      unrepresentable: "any",
      override({ jsonSchema }) {
        if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
        if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      },
    }),
  );

/** A link to a heading, as GitHub makes its anchor. */
export const link = (heading: string, page = "") =>
  `[${code(heading)}](${page}#${heading
    .toLowerCase()
    .replace(/[^\w\- ]/g, "")
    .replaceAll(" ", "-")})`;

function routeSection(route: DescribedRoute, firstUses: Map<string, string>): string[] {
  const { method, path, summary, description, security, parameters = [], requestBody, responses } = route;
  const heading = `${method} ${path}`;
  /** A table that an earlier route has shown is linked, not repeated. */
  function body(label: string, content: Record<string, { schema?: Schema }> = {}): string[] {
    const types = Object.keys(content).filter((type, _, all) => all.length > 1 || type !== "application/json");
    const title = `**${label}**${types.length > 0 ? ` (${types.map(code).join(", ")})` : ""}`;
    const tables = keyTables(Object.values(content)[0]?.schema ?? {});
    const first = firstUses.get(tables);
    if (first) return [`${title}: as ${first === heading ? "above" : `in ${link(first)}`}.`];
    if (tables.split("\n").length > 6) firstUses.set(tables, heading);
    return [title, tables];
  }
  const rows = parameters.map(({ name, in: place, required, description, schema }) => [
    code(required ? name : `${name}?`),
    place,
    typeName(schema),
    notes({ ...schema, description }),
  ]);
  const replies = Object.entries(responses).filter(([status]) => /^\d+$/.test(status));
  return [
    `### ${code(heading)}`,
    [`${summary}.`, description, security?.length === 0 && "It needs no token."].filter(Boolean).join(" "),
    rows.length > 0 ? table(["Parameter", "In", "Type", "Meaning"], rows) : "",
    ...(requestBody ? body(requestBody.required ? "Body" : "Optional body", requestBody.content) : []),
    ...replies.flatMap(([status, reply]) => body(`${status} ${reply.description}`, reply.content)),
  ];
}

async function describedRoutes(): Promise<DescribedRoute[]> {
  const dataDir = await mkdtemp(join(tmpdir(), "toolcaddy-reference-"));
  // The issuer is never asked: naming one only adds its routes.
  const config = await loadConfig({ embeddings: "none", oidc: { issuer: "https://localhost", audience: "toolcaddy" } });
  const gateway = await openGateway({ config, dataDir, log: silentLog, oneShot: true });
  try {
    const links = new SignInLinks(() => {});
    const app = await buildApp({
      gateway,
      host: "127.0.0.1",
      token: undefined,
      links,
      log: silentLog,
      drain: new Drain(),
    });
    await app.ready();
    const routes = listRoutes(app.swagger());
    await app.close();
    return routes;
  } finally {
    await gateway.close();
    await rm(dataDir, { recursive: true, force: true });
  }
}

export default async function restReference(): Promise<string> {
  const routes = await describedRoutes();
  const firstUses = new Map<string, string>();
  const topics = [...new Set(routes.map(({ tags: [topic = ""] }) => topic))].flatMap((topic) => {
    const own = routes.filter(({ tags }) => tags[0] === topic);
    return [
      `## ${topic === "mcp" ? "MCP" : topic.replace(/^./, (first) => first.toUpperCase())}`,
      table(
        ["Route", "Does"],
        own.map(({ method, path, summary }) => [link(`${method} ${path}`), summary]),
      ),
      ...own.flatMap((route) => routeSection(route, firstUses)),
    ];
  });
  return [INTRODUCTION, replyTables(problemDocument), ...topics].filter(Boolean).join("\n\n");
}
