import { z } from "zod";

export const approvalsSchema = z.strictObject({
  /** Which callers may confirm their own calls, by answering a question. The others wait for an admin. */
  ask: z.enum(["anyone", "people", "admins", "nobody"]).default("people"),
});
export type ApprovalsConfig = z.infer<typeof approvalsSchema>;
