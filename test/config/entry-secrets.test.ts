import { expect, test } from "vitest";
import { endpointCredentials } from "../../src/config/entry-secrets.js";
import { serverFrom } from "./files.js";

test("an id under an ordinary name is kept out of logs, and is no credential to redact from results", async () => {
  const ids = {
    NOTION_PAGE: "323e4567-e89b-12d3-a456-426614174000",
    GIT_COMMIT: "3f2a9c1d3f2a9c1d3f2a9c1d3f2a9c1d3f2a9c1d",
    AIRTABLE_BASE: "appA1b2C3d4E5f6G7",
    GDRIVE_FOLDER: "1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs",
  };
  const credentials = { API_KEY: "423e4567-e89b-12d3-a456-426614174000", FORGE: `ghp_${"a1B2".repeat(9)}` };
  const server = await serverFrom({ command: "x", env: { ...ids, ...credentials } });
  expect(endpointCredentials(server.endpoint)).toEqual(Object.values(credentials));
  expect(server.secrets).toEqual(expect.arrayContaining(Object.values({ ...ids, ...credentials })));
});
