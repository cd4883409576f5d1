import { z } from "zod";
import { SAFETY_CLASSES } from "./safety-class.js";

const texts = z.array(z.string().min(1));
const positive = z.int().positive();

export const rateLimitSchema = z.strictObject({ calls: positive, per_seconds: positive });
export const quotaSchema = z.strictObject({ calls: positive, per: z.enum(["hour", "day", "month"]) });

const selectorSchema = z
  .strictObject({
    servers: texts,
    tools: texts,
    tags: texts,
    classes: z.array(z.enum(SAFETY_CLASSES)),
    sensitivity: texts,
  })
  .partial();

/** What a caller may do. It has one shape in a profile, a token and the API. */
export const rightsSchema = z
  .strictObject({
    scopes: texts,
    allow: selectorSchema,
    deny: selectorSchema,
    rate_limit: rateLimitSchema,
    quota: quotaSchema,
  })
  .partial();

export type Rights = z.infer<typeof rightsSchema>;
export type Selector = z.infer<typeof selectorSchema>;
/** `allow.scopes` admits only the tools that need one of them. It stands for a caller who has no tools by default. */
export type CallerRights = Rights & { allow?: { scopes?: string[] } };
export type RateLimit = z.infer<typeof rateLimitSchema>;
export type Quota = z.infer<typeof quotaSchema>;

const profileSchema = rightsSchema.extend({ tenant: z.string().min(1).optional() });
export const profilesSchema = z.record(z.string().min(1), profileSchema).default({});
export type Profile = z.infer<typeof profileSchema>;
