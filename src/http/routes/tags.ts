import type { FastifyPluginAsyncZod } from "fastify-type-provider-zod";
import { z } from "zod";
import type { RetagOptions } from "../../features/registry/tags/tags.js";
import type { Gateway } from "../../gateway.js";
import { optional } from "../../operations/schemas.js";

const node = z.object({
  tag: z.string().describe("The whole path"),
  count: z.int().describe("Tools with this tag or any below it"),
  direct: z.int().describe("Tools with this very tag"),
  children: z.array(z.unknown()).describe("The tags right below it, each in this same shape"),
});

const ids = z.array(z.string());
const retagging = z.object({
  tools: ids.describe("The tools whose stored tags change"),
  kept_by: z.array(z.string()).describe("The servers whose entry or OpenAPI description gives the tag, where it stays"),
  access_changes: z.array(
    z.object({ holder: z.enum(["profile", "token"]), name: z.string(), opens: ids, closes: ids }),
  ),
  dry_run: z.boolean(),
});

const tag = z.string().min(1).max(1000);
const change = <Flag extends z.ZodType>(flag: Flag) =>
  z.strictObject({ tag, dry_run: flag, allow_access_change: flag, stored_only: flag });
const inBody = change(optional(z.boolean()));
const changed = { tags: ["tags"], response: { 200: retagging } };

const schemas = {
  list: {
    operationId: "listTags",
    tags: ["tags"],
    summary: "List the tags as a tree",
    response: { 200: z.object({ tags: z.array(node) }) },
  },
  rename: {
    ...changed,
    operationId: "renameTag",
    summary: "Rename a tag, with all below it",
    body: inBody.extend({ to: tag }),
  },
  move: {
    ...changed,
    operationId: "moveTag",
    summary: "Move a tag under another",
    body: inBody.extend({ parent: tag.nullable().describe("Null moves it to the top") }),
  },
  remove: {
    ...changed,
    operationId: "deleteTag",
    summary: "Delete a tag, with all below it",
    querystring: change(z.stringbool().optional()),
  },
};

const optionsIn = (given: Partial<z.infer<typeof inBody>>): RetagOptions => ({
  dryRun: given.dry_run,
  allowAccessChange: given.allow_access_change,
  storedOnly: given.stored_only,
});

export const tagRoutes: FastifyPluginAsyncZod<{ gateway: Gateway }> = async (app, { gateway: { tags } }) => {
  app.get("/tags", { schema: schemas.list }, async ({ caller }) => ({ tags: await tags.list(caller) }));
  app.post("/tags/rename", { schema: schemas.rename }, ({ caller, body }) =>
    tags.rename(caller, body.tag, body.to, optionsIn(body)),
  );
  app.post("/tags/move", { schema: schemas.move }, ({ caller, body }) =>
    tags.move(caller, body.tag, body.parent ?? undefined, optionsIn(body)),
  );
  app.delete("/tags", { schema: schemas.remove }, ({ caller, query }) =>
    tags.remove(caller, query.tag, optionsIn(query)),
  );
};
