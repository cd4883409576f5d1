/** Tool metadata: what an operator knows about a tool beyond its definition. */

import validVersion from "semver/functions/valid.js";
import { z } from "zod";
import { isJsonObject, type JsonObject, nestsDeeper } from "../lib/json/values.js";
import { inputSchemaFault } from "../lib/json-schema/repair/repair.js";
import { validateSync } from "../lib/json-schema/validate.js";
import { LIMITS, overNesting, overSize } from "../lib/limits.js";
import { key } from "./keys.js";
import { quotaSchema, rateLimitSchema } from "./rights.js";
import { SAFETY_CLASSES } from "./safety-class.js";
import { savedScriptKeys } from "./saved-script.js";
import { tagSchema } from "./tags.js";
import type { Tool } from "./tool.js";

export interface InvalidExample {
  /** Its position in `examples`. */
  at: number;
  problems: string;
}

/**
 * The examples whose arguments a call would be refused for. `inputSchema` is the definition's, which an override
 * replaces.
 */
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
  if (!metadata.examples) return [];
  return invalidExamples(metadata, definition.inputSchema).map(
    ({ at, problems }) => `Example ${at + 1} of ${id} does not fit its schema, so no model is shown it: ${problems}.`,
  );
}

function isEndpoint(text: string): boolean {
  if (text.startsWith("/")) return !text.startsWith("//");
  // An argument may not choose the host, and a password belongs in a secret.
  return /^https?:\/\/[^/?#{}@\\]+([/?]|$)/i.test(text) && URL.canParse(text);
}

const endpointSchema = z
  .string()
  .refine(
    isEndpoint,
    "expected a path that starts with /, or an http(s) URL with no {placeholder} or login in its host",
  )
  .refine((text) => !text.includes("${"), 'variables are not expanded here; put them in the server\'s "url"');

export const methodSchema = z.enum(["GET", "POST", "PUT", "PATCH", "DELETE"]);

const securitySchema = z
  .strictObject({
    scheme: key(
      z.enum(["none", "api_key", "bearer", "oauth2", "mtls"]),
      "`oauth2` is sent as `bearer` is. `none` leaves out the server's `auth`, and `mtls` relies on its `tls`.",
    ),
    in: key(z.enum(["header", "query", "cookie"]).optional(), "Where an API key goes.", { default: "`header`" }),
    name: key(z.string().min(1).optional(), "The name of that header, parameter or cookie."),
    secret: key(z.string().min(1).optional(), "A named secret to send in place of the server's credential."),
    token_endpoint: key(z.url().optional(), "It is only reported. To have tokens fetched, use the server's `auth`."),
  })
  .refine((security) => security.in === "query" || /^[\w!#$%&'*+.^`|~-]*$/.test(security.name ?? ""), {
    path: ["name"],
    error: "expected the name of a header or cookie",
  })
  .refine(({ scheme, secret }) => !secret || (scheme !== "none" && scheme !== "mtls"), {
    path: ["secret"],
    error: "only api_key, bearer and oauth2 send one",
  });

const MAX = { items: 100, label: 200, text: 2_000, exampleBytes: 16_384, handlerBody: 100_000 };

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

const knownErrorSchema = z.strictObject({
  code: key(z.union([label, z.int()], "expected text or a whole number"), "The code or status that marks it."),
  description: key(text.optional(), "What it means."),
  retryable: key(z.boolean().optional(), "Whether a later try may succeed."),
});
const exampleSchema = z.strictObject({
  description: key(text, "What the example does."),
  arguments: key(exampleArguments.optional(), "Its arguments, which must fit the input schema."),
});
const toolCheckSchema = z.strictObject({
  url: key(z.url(), "The address to poll."),
  interval_seconds: key(positive.optional(), "The time between checks.", { default: "30" }),
});
const retrySchema = z.strictObject({
  attempts: key(z.int().min(0).max(MAX.items).optional(), "The most retries, up to 100.", {
    default: "Its server's `retries`",
  }),
  backoff: key(z.enum(["exponential", "linear", "fixed"]).optional(), "How the pause between them grows.", {
    default: "`exponential`",
  }),
});
export type Retry = z.infer<typeof retrySchema>;
const sloSchema = z.strictObject({
  latency_p95_ms: key(positive.optional(), "The time within which 95% of calls should end."),
  availability: key(z.number().min(0).max(1).optional(), "The share of calls that should be answered, from 0 to 1."),
});

/** It has one shape in the config, the store and the API, and is kept apart from the definition to survive a resync. */
export const toolMetadataSchema = z
  .strictObject({
    // Interface
    inputSchema: key(
      jsonSchema.refine((schema) => !inputSchemaFault(schema), "expected a schema that describes an object"),
      "Is shown, and checks arguments, in place of the server's. It can narrow a tool, or mend one that is `invalid`.",
      { restricts: true },
    ),
    outputSchema: key(
      jsonSchema,
      "Is shown in place of the server's. In `direct_flat`, clients check results against it.",
    ),
    errors: key(
      listOf(knownErrorSchema),
      "The failures that it is known to have. One that occurs is explained to the model.",
    ),

    // Description
    description: key(prose, "Text in place of the server's."),
    summary: key(text, "One line, for where `find_tools` gives one line, and for when there is no description."),
    toolDescription: key(prose, "When an agent should choose it. It is shown after the description."),
    examples: key(
      listOf(z.union([text, exampleSchema])),
      "Their descriptions are searched, and the first three are shown.",
    ),
    questions: key(texts, "Requests that it answers, in a user's words. They are searched, and not shown."),
    preconditions: key(texts, "What must be true before a call."),
    side_effects: key(texts, "What a call changes."),

    // Security
    safety: key(z.enum(SAFETY_CLASSES), "Its class. A SQL statement can still raise the class of one call.", {
      restricts: "access",
    }),
    scopes: key(texts, "The scopes that a caller needs.", { restricts: true }),
    security: key(securitySchema, "For a plain HTTP tool: where the credential goes."),

    // Operation
    endpoint: key(
      endpointSchema,
      "For a plain HTTP tool: a path under the server's `url`, or a whole URL. `{name}` stands for an argument.",
    ),
    method: key(methodSchema, "For a plain HTTP tool: its method.", { default: "`POST`" }),
    timeout_ms: key(positive, "The time for one call, with its retries."),
    retry: key(retrySchema, "Its own rules for retries."),
    rate_limit: key(rateLimitSchema, "A rate limit that all callers share.", { restricts: true }),
    quota: key(quotaSchema, "A quota that all callers share.", { restricts: true }),
    health_check: key(toolCheckSchema, "An active check of this tool."),
    slo: key(sloSchema, "Targets that analytics holds its calls against."),

    // Version
    version: key(semver, "A semantic version."),
    deprecated_on: key(moment, "A date, which begins at midnight UTC, or a time with its zone."),
    sunset_on: key(moment, "When it goes out of use. It can't be before `deprecated_on`.", { restricts: true }),
    successor: key(text, "The tool that replaces it: a name on the same server, or an id."),
    changelog_url: key(link, "An http or https URL."),
    compatible_clients: key(texts, "The clients that may bind to it."),

    // Discovery
    domain: key(label, "Its one group.", { default: "Its server's" }),
    category: key(label, "Another name for `domain`."),
    tags: key(listOf(tagSchema), "Hierarchical labels such as `dev/git`, added to its server's."),
    capabilities: key(
      listOf(label.regex(/^[^:]+:[^:]+$/, "expected verb:object, such as create:issue")),
      "Verb and object pairs, such as `create:issue`.",
      { default: "From its name" },
    ),
    requires: key(texts, "Tools that must be called first."),
    works_with: key(texts, "Tools that are used with it."),
    conflicts_with: key(texts, "Tools that it could be mistaken for."),
    owner: key(label, "A label to filter by. Case is ignored."),
    environment: key(label, "Another such label."),
    cost_center: key(
      label,
      "Who pays for its calls. Each call's audit entry names it, and so does its row in the usage report.",
    ),
    sensitivity: key(label, "A label to filter by, which rights can also name.", { restricts: true }),
    active: key(z.boolean(), "`false` takes it out of use.", { restricts: "access" }),
  })
  .partial();

/** A registered tool may be a saved script, or have a SQL handler. An override can't give either to any other tool. */
export const registeredMetadataSchema = toolMetadataSchema.extend({
  ...savedScriptKeys,
  handler_body: key(
    z
      .string()
      .regex(/^[^\0]*$/, "must have no null character")
      .regex(/\S/, "must not be blank")
      .max(MAX.handlerBody)
      .optional(),
    "The SQL or PL/pgSQL that runs when it is called. Its arguments are `args`, as `jsonb`.",
  ),
});

export type ToolMetadata = z.infer<typeof registeredMetadataSchema>;

/** The rules that span fields, for `superRefine`. They are kept apart because Zod can't pick from a refined object. */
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
