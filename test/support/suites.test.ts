import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { fromRoot } from "./sandbox.js";

// `npm test` starts no database and looks for no browser, so such a test would be skipped there on every machine.
test("a test that needs PostgreSQL or a browser is in an end-to-end file", () => {
  const needing = readdirSync(fromRoot("test"), { recursive: true })
    .filter((file) => file.endsWith(".test.ts") && !file.startsWith("support"))
    .filter((file) => /SHARED_POSTGRES|HAS_PGVECTOR|browserTest/.test(readFileSync(fromRoot(`test/${file}`), "utf8")));
  expect(needing).not.toEqual([]);
  expect(needing.filter((file) => !file.endsWith(".e2e.test.ts"))).toEqual([]);
});
