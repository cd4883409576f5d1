/** A server and its instances, as REST and `--json` show them. */
import { z } from "zod";

const time = z.iso.datetime();
const FOR_REGISTRARS = "Only for a caller who may register under the name";

export const leaseDocumentSchema = z.object({
  lease_seconds: z.number().nullable(),
  lease_expires_at: time.nullable(),
});

export const instanceDocumentSchema = z.object({
  id: z.string(),
  url: z.string().optional().describe(`${FOR_REGISTRARS}. Of a configured server, only the origin`),
  version: z.string().nullable(),
  tenant: z.string().nullable(),
  region: z.string().nullable(),
  weight: z.number(),
  state: z.enum(["unknown", "up", "down"]).describe("`unknown` has been neither called nor checked"),
  reason: z.string().optional().describe("Why it is down"),
  in_flight: z.int().describe("Calls under way, from the process that answers"),
  ...leaseDocumentSchema.shape,
});

export const serverDocumentSchema = z.object({
  name: z.string(),
  origin: z.enum(["config", "api", "library"]),
  transport: z.string(),
  domain: z.string(),
  state: z.enum(["pending", "ready", "down", "disabled", "broken"]),
  reason: z.string().optional(),
  tool_count: z.int(),
  listed_at: time.nullable(),
  warnings: z.array(z.string()),
  instances: z.array(instanceDocumentSchema).describe("Empty for a server with one address of its own"),
  etag: z.string().optional().describe(`Of its registration. ${FOR_REGISTRARS}`),
  shadowed: z.boolean().optional().describe("A registration of this name is out of use while the config has the name"),
  entry: z
    .record(z.string(), z.unknown())
    .optional()
    .describe(`What was registered, with credentials hidden. ${FOR_REGISTRARS}, and not in lists`),
});

export type LeaseDocument = z.output<typeof leaseDocumentSchema>;
export type InstanceDocument = z.output<typeof instanceDocumentSchema>;
export type ServerDocument = z.output<typeof serverDocumentSchema>;
