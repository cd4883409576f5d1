import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadUsages } from "../../src/cli/program.js";
import { VERSION } from "../../src/lib/version.js";
import { run, runJson } from "../support/commands.js";
import { sandbox } from "../support/sandbox.js";

test("--version and --help succeed, and no command at all is bad usage", async () => {
  const box = sandbox();
  expect(await run(box, ["--version"])).toMatchObject({ status: 0, stdout: `${VERSION}\n` });
  expect(await run(box, ["find", "--help"])).toMatchObject({ status: 0, stdout: expect.stringContaining("--config") });
  expect(await run(box, [])).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining("Commands:") });
});

test.each([
  [["fnd", "x"], "Did you mean find?"],
  [["tags", "lst"], "Did you mean list?"],
  [["token", "new", "ci"], "token takes: list, create, revoke"],
  [["find"], "query"],
  [["approve", "--deny"], "toolcaddy approve <approval-id> --deny"],
  [["approve", "x", "--deny", "--always"], "toolcaddy approve <approval-id> --deny"],
  [["status", "extra"], "toolcaddy status"],
  [["find", " "], "must not be empty"],
  [["find", "x", "--limit", "0"], "a whole number from 1"],
  [["find", "x", "--safety", "safe"], "read, write, privileged, destructive"],
  [["call", "a__b", "{path: 1}"], "not valid JSON"],
  [["call", "a__b", "[]"], "not a JSON object"],
  [["serve", "--port", "1"], "Add --http"],
  [["serve", "--http", "--host", ""], "Expected a value"],
  [["status", "--config", "absent.json"], "absent.json"],
])("%j exits with 2 and says why", async (args, cause) => {
  const { status, stdout, stderr } = await run(sandbox(), args);
  expect({ status, stdout }).toEqual({ status: 2, stdout: "" });
  expect(stderr).toContain(cause);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test("with --json, a mistake in usage or config is one document on stdout", async () => {
  const box = sandbox();
  writeFileSync(box.configFile, '{\n"mcpServers": {');
  expect(await runJson(box, ["tools", "--nope"])).toMatchObject({
    status: 2,
    json: { error: { code: "request_invalid" } },
  });
  expect(await runJson(box, ["tools"])).toMatchObject({ status: 2, json: { error: { code: "config_invalid" } } });
});

test("--config and --data-dir work on either side of the command, and beat the variables", async () => {
  const box = sandbox();
  const [file, dataDir] = [join(box.home, "other.json"), join(box.home, "other-data")];
  writeFileSync(file, "{}");
  const options = ["--config", file, "--data-dir", dataDir];
  for (const args of [
    [...options, "status"],
    ["status", ...options],
  ]) {
    expect((await runJson(box, args)).json).toMatchObject({ config_file: file, data_dir: dataDir });
  }
  expect(existsSync(box.dataDir)).toBe(false);
});

test("with no config file, it says how to point at one", async () => {
  const box = sandbox();
  const env = { TOOLCADDY_CONFIG: undefined, XDG_CONFIG_HOME: box.home, APPDATA: box.home };
  const { status, stderr } = await run(box, ["tools"], { env });
  expect(status).toBe(0);
  expect(stderr).toMatch(/no config file.*--config/);
});

test("each command's first word loads all of its usages", async () => {
  const all = await loadUsages();
  const startingWith = (word, usages) => usages.map(({ text }) => text).filter((text) => text.split(" ")[0] === word);
  for (const word of new Set(all.map(({ words }) => words.split(" ")[0]))) {
    const loaded = await loadUsages(word);
    expect(startingWith(word, loaded)).toEqual(startingWith(word, all));
    expect(loaded.length, word).toBeLessThan(all.length);
  }
});
