import { z } from "zod";
import { SAFETY_CLASSES, type SafetyClass } from "../domain/safety-class.js";
import { hostRuleSchema } from "./host-rule.js";
import { count, countFromZero } from "./values.js";

/** Enough to compare a month with the same one a year before. */
export const ANALYTICS_RETENTION_DAYS = 400;

export const analyticsSchema = z.strictObject({
  retention_days: z.int().positive().default(ANALYTICS_RETENTION_DAYS),
});
export type AnalyticsConfig = z.output<typeof analyticsSchema>;
export type AnalyticsInput = z.input<typeof analyticsSchema>;

export const approvalsSchema = z.strictObject({
  /** Which callers may confirm their own calls, by answering a question. The others wait for an admin. */
  ask: z.enum(["anyone", "people", "admins", "nobody"]).default("people"),
});
export type ApprovalsConfig = z.infer<typeof approvalsSchema>;

export const AUDIT_RETENTION_DAYS = 90;

export const auditSchema = z.strictObject({
  retention_days: z.int().positive().default(AUDIT_RETENTION_DAYS),
  /** Whose argument values are kept, redacted. By default, those of a call from a stdio client that failed. */
  arguments: z.enum(["never", "default", "always"]).default("default"),
});
export type AuditConfig = z.output<typeof auditSchema>;
export type AuditInput = z.input<typeof auditSchema>;

export const registrySchema = z.strictObject({ allowed_hosts: z.array(hostRuleSchema).default([]) });
export type RegistryConfig = z.output<typeof registrySchema>;
export type RegistryInput = {
  /** Where a URL given through the API may lead: names, `*.` wildcards, addresses and ranges. The default is nowhere. */
  allowed_hosts?: readonly string[];
};

/** The bounds on one delegation. An unknown key is refused: a slip here would cost money. */
export const delegateSchema = z.strictObject({
  /** Requests to the model. The last can only answer, so one would allow no call. */
  max_steps: count.refine((steps) => steps >= 2, "expected 2 or more").default(15),
  max_calls: count.default(40),
  /** Input and output, summed over the steps. */
  max_tokens: count.default(300_000),
  max_output_tokens: count.default(8_192),
  timeout_seconds: count.refine((seconds) => seconds <= 86_400, "expected at most 86400").default(300),
  /** For each caller. */
  max_concurrent: count.default(4),
  /** The tools that a sub-agent starts with. */
  start_tools: count.default(15),
  start_tool_tokens: count.default(6_000),
  /** With more domains than this, one tool serves them all. */
  max_listed_domains: countFromZero.default(20),
});

export type DelegateConfig = z.output<typeof delegateSchema>;

export type PolicyAction = "allow" | "confirm" | "deny";
export type ByClass = Partial<Record<SafetyClass, PolicyAction>>;

/** Only what the file names: the rest depends on the surface. In a key, `*` matches any text. */
export interface PolicyConfig extends ByClass {
  servers?: Record<string, PolicyAction | ByClass>;
  /** By id. */
  tools?: Record<string, PolicyAction>;
}
export type PolicyInput = "strict" | PolicyConfig;

const STRICT_POLICY = { read: "allow", write: "confirm", privileged: "confirm", destructive: "confirm" };
const CLASSES = SAFETY_CLASSES.join(", ");

const action = z.enum(["allow", "confirm", "deny"]);
const byClass = { read: action, write: action, privileged: action, destructive: action };
const serverRule = z.union([action, z.strictObject(byClass).partial()], {
  error: `expected "allow", "confirm" or "deny", or an object that gives one for any of ${CLASSES}`,
});
const toolRules = z.record(z.string().regex(/^\*|__/), action, {
  error: ({ code }) =>
    code === "invalid_key" ? 'expected an id with its server, such as "github__delete_*" or "*__delete_*"' : undefined,
});

// An unknown key is refused, not ignored: a slip here would leave calls unguarded.
export const policySchema = z.preprocess(
  (value) => (value === "strict" ? STRICT_POLICY : (value ?? {})),
  z
    .strictObject(
      { ...byClass, servers: z.record(z.string().min(1), serverRule), tools: toolRules },
      { error: `expected "strict", or an object whose keys are among ${CLASSES}, servers, tools` },
    )
    .partial(),
);

const text = z.string().min(1);
const texts = z.array(text).default([]);

/** Keys fetched in the clear could be anyone's, and so could a token sent that way. */
export function isSecureUrl(written: string): boolean {
  const url = URL.parse(written);
  const loopback = /^(localhost|\[::1\]|127(\.\d+){3})$/.test(url?.hostname ?? "");
  return url?.protocol === "https:" || (url?.protocol === "http:" && loopback);
}

const baseUrl = z
  .string()
  .refine(isSecureUrl, "expected an https URL (http is for loopback only)")
  .regex(/^[^\s?#@]+$/, "expected a URL without a query, a fragment or a user");

const mappingSchema = z
  .strictObject({ group: text.optional(), scope: text.optional(), profile: text })
  .refine(({ group, scope }) => group !== undefined || scope !== undefined, 'expected a "group" or a "scope"');

export const oidcSchema = z.strictObject({
  /** Kept as written, since a token's `iss` must equal it. */
  issuer: baseUrl,
  audience: z.union([text, z.array(text).min(1)], { error: "expected the audience of this gateway's tokens" }),
  public_url: baseUrl.transform((url) => new URL(url).href.replace(/\/+$/, "")).optional(),
  request_scopes: z.array(z.string().regex(/^[!#-[\]-~]+$/, "expected one scope, without spaces")).default([]),
  claims: z
    .strictObject({ tenant: text.optional(), scopes: text.optional(), groups: text.default("groups") })
    .prefault({}),
  profiles: z.array(mappingSchema).default([]),
  default_profile: text.optional(),
  admin: z.strictObject({ groups: texts, scopes: texts }).prefault({}),
});
export type OidcConfig = z.output<typeof oidcSchema>;
export type OidcInput = z.input<typeof oidcSchema>;
