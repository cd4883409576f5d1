import { expect, test } from "vitest";
import { SHARED_POSTGRES } from "../support/postgres.js";
import { owner } from "../support/sandbox.js";
import { sqlDatabase } from "../support/sql.js";
import { LOOSER, RESTRICTIONS } from "./restrictions.js";

test.skipIf(!SHARED_POSTGRES)("a registration from SQL keeps an admin's restrictions", async () => {
  const database = await sqlDatabase();
  const node = await database.node();
  await database.register("find_lead");
  await database.outcomes();
  await node.registry.update(owner, "sql__find_lead", RESTRICTIONS);
  await database.register("find_lead", { ...LOOSER, owner: "sales" });
  expect((await database.outcomes()).map(({ status }) => status)).toEqual(["accepted", "accepted"]);
  expect(node.registry.get(owner, "sql__find_lead").metadata).toMatchObject({ ...RESTRICTIONS, owner: "sales" });
});
