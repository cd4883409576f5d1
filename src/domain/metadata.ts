/** The metadata that says how a tool is called over plain HTTP. */

import validVersion from "semver/functions/valid.js";
import { z } from "zod";
import { isJsonObject, type JsonObject, nestsDeeper } from "../lib/json/values.js";
import { inputSchemaFault } from "../lib/json-schema/repair/repair.js";
import { validateSync } from "../lib/json-schema/validate.js";
import { LIMITS, overNesting, overSize } from "../lib/limits.js";
import { quotaSchema, rateLimitSchema } from "./rights.js";
import { SAFETY_CLASSES } from "./safety-class.js";
import { tagSchema } from "./tags.js";
import type { Tool } from "./tool.js";

export interface InvalidExample {
  /** Its position in `examples`. */
  at: number;
  problems: string;
}

/** The examples whose arguments a call would be refused for. `inputSchema` is the definition's, which an override replaces. */
export function invalidExamples(
  { examples = [], inputSchema: override }: ToolMetadata,
  inputSchema: unknown,
): InvalidExample[] {
  const schema = override ?? inputSchema;
  if (!isJsonObject(schema)) return [];
  return examples.flatMap((example, at) => {
    const found = typeof example === "object" && example.arguments ? validateSync(schema, example.arguments) : [];
    const problems = found.map(({ field, problem }) => `${field || "the arguments"} ${problem}`).join("; ");
    return problems ? { at, problems } : [];
  });
}

export function exampleWarnings({ id, metadata, definition }: Tool): string[] {
  return invalidExamples(metadata, definition.inputSchema).map(
    ({ at, problems }) => `Example ${at + 1} of ${id} does not fit its schema, so no model is shown it: ${problems}.`,
  );
}

function isEndpoint(text: string): boolean {
  if (text.startsWith("/")) return !text.startsWith("//");
  // An argument may not choose the host, and a password belongs in a secret.
  return /^https?:\/\/[^/?#{}@\\]+([/?]|$)/i.test(text) && URL.canParse(text);
}

export const endpointSchema = z
  .string()
  .refine(
    isEndpoint,
    "expected a path that starts with /, or an http(s) URL with no {placeholder} or login in its host",
  )
  .refine((text) => !text.includes("${"), 'variables are not expanded here; put them in the server\'s "url"');

export const methodSchema = z.enum(["GET", "POST", "PUT", "PATCH", "DELETE"]);

export const securitySchema = z
  .strictObject({
    scheme: z.enum(["none", "api_key", "bearer", "oauth2", "mtls"]),
    in: z.enum(["header", "query", "cookie"]).optional(),
    name: z.string().min(1).optional(),
    /** An entry of the config's `secrets`, to send in place of the server's credential. */
    secret: z.string().min(1).optional(),
    token_endpoint: z.url().optional(),
  })
  .refine((security) => security.in === "query" || /^[\w!#$%&'*+.^`|~-]*$/.test(security.name ?? ""), {
    path: ["name"],
    error: "expected the name of a header or cookie",
  })
  .refine(({ scheme, secret }) => !secret || (scheme !== "none" && scheme !== "mtls"), {
    path: ["secret"],
    error: "only api_key, bearer and oauth2 send one",
  });

const MAX = { items: 100, label: 200, text: 2_000, exampleBytes: 16_384 };

const listOf = <Item extends z.ZodType>(item: Item) => z.array(item).max(MAX.items);
const label = z.string().min(1).max(MAX.label);
const text = z.string().min(1).max(MAX.text);
const texts = listOf(text);
const prose = z.string().min(1).max(LIMITS.descriptionLength);
const link = z.url({ protocol: /^https?$/, error: "expected an http or https URL" }).max(MAX.text);
const moment = z.union(
  [z.iso.date(), z.iso.datetime({ offset: true })],
  "expected a date such as 2027-03-01, or a time such as 2027-03-01T09:00:00Z",
);
const semver = label.refine((version) => validVersion(version) !== null, "expected a semantic version, such as 1.4.0");

/** Kept as it came: `z.record` would copy it, and drop a key named `__proto__`. */
const objectWithin = (bytes: number, tooLarge: string) =>
  z
    .custom<JsonObject>(isJsonObject, "expected an object")
    .refine((value) => !nestsDeeper(value, LIMITS.definitionNesting), {
      error: `it is ${overNesting(LIMITS.definitionNesting)}`,
      abort: true,
    })
    .refine((value) => Buffer.byteLength(JSON.stringify(value)) <= bytes, `it is ${tooLarge}`)
    .meta({ type: "object" });
const jsonSchema = objectWithin(LIMITS.definitionBytes, overSize(LIMITS.definitionBytes));
const exampleArguments = objectWithin(MAX.exampleBytes, `over the limit of ${MAX.exampleBytes} bytes`);
const positive = z.int().positive();

/**
 * What an operator knows about a tool beyond its definition. It has one shape in the config, the store and the API,
 * and is kept apart from the definition so that it survives a resync.
 */
export const toolMetadataSchema = z
  .strictObject({
    // Interface. These schemas stand in for those of the definition.
    inputSchema: jsonSchema.refine((schema) => !inputSchemaFault(schema), "expected a schema that describes an object"),
    outputSchema: jsonSchema,
    errors: listOf(
      z.strictObject({
        code: z.union([label, z.int()], "expected text or a whole number"),
        description: text.optional(),
        retryable: z.boolean().optional(),
      }),
    ),

    // Description
    description: prose,
    summary: text,
    toolDescription: prose,
    examples: listOf(z.union([text, z.strictObject({ description: text, arguments: exampleArguments.optional() })])),
    questions: texts,
    preconditions: texts,
    side_effects: texts,

    // Security
    safety: z.enum(SAFETY_CLASSES),
    scopes: texts,
    security: securitySchema,

    // Operation
    endpoint: endpointSchema,
    method: methodSchema,
    timeout_ms: positive,
    retry: z.strictObject({ attempts: z.int().min(0).max(MAX.items) }),
    rate_limit: rateLimitSchema,
    quota: quotaSchema,
    health_check: z.strictObject({ url: z.url(), interval_seconds: positive.optional() }),
    slo: z.strictObject({ latency_p95_ms: positive, availability: z.number().min(0).max(1) }).partial(),

    // Version
    version: semver,
    deprecated_on: moment,
    sunset_on: moment,
    successor: text,
    changelog_url: link,
    compatible_clients: texts,

    // Discovery
    domain: label,
    category: label,
    tags: listOf(tagSchema),
    capabilities: listOf(label.regex(/^[^:]+:[^:]+$/, "expected verb:object, such as create:issue")),
    requires: texts,
    works_with: texts,
    conflicts_with: texts,
    owner: label,
    environment: label,
    sensitivity: label,
    active: z.boolean(),
  })
  .partial();

export type ToolMetadata = z.infer<typeof toolMetadataSchema>;

/** The rules that span fields, for `superRefine`. They are apart because zod can't pick from a refined object. */
export function checkMetadata(metadata: ToolMetadata, context: z.RefinementCtx): void {
  const refuse = (message: string, ...path: (string | number)[]) => context.addIssue({ code: "custom", path, message });
  const { deprecated_on, sunset_on } = metadata;
  if (deprecated_on && sunset_on && Date.parse(sunset_on) < Date.parse(deprecated_on)) {
    refuse(`it is before deprecated_on, ${deprecated_on}`, "sunset_on");
  }
  if (context.issues.length > 0) return;
  for (const { at, problems } of invalidExamples(metadata, undefined)) {
    refuse(`they don't fit the input schema: ${problems}`, "examples", at, "arguments");
  }
}
