import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { editServer } from "../../src/config/edit/servers.js";
import { loadConfig } from "../../src/config/load.js";
import { run, runJson } from "../support/commands.js";
import { sandbox } from "../support/sandbox.js";

const read = (file) => readFileSync(file, "utf8");
const add = (name) => ({ action: "add", name, entry: { command: "run" } });
const namesIn = async (file) => (await loadConfig(file)).servers.map(({ name }) => name);

function configOf(text, name = "config.json") {
  const file = join(sandbox().home, name);
  writeFileSync(file, text);
  return file;
}

test.skipIf(process.platform === "win32")("the commands keep a file's comments, form, mode and link", async () => {
  const box = sandbox();
  const real = join(box.files, "real.json");
  const lines = (...middle) =>
    ["\ufeff{", "\t// Mine.", '\t"servers": {', ...middle, "\t\t// More to come.", "\t}", "}", ""].join("\r\n");
  const original = lines('\t\t"a": { "command": "x" } // The first.');
  writeFileSync(real, original);
  chmodSync(real, 0o640);
  symlinkSync(real, box.configFile);

  const added = await run(box, ["server", "add", "b", "--env", "K=v=1", "--", "npx", "-y", "--json"]);
  expect(added).toMatchObject({ status: 0, stdout: expect.stringContaining('Server "b" is added') });
  const withB = read(real);
  expect(withB).toContain('"x" }, // The first.\r\n\t\t// More to come.\r\n\t\t"b": {\r\n\t\t\t"command": "npx",\r\n');
  const endpoint = async () => (await loadConfig(real)).servers[1].endpoint;
  expect(await endpoint()).toEqual({ kind: "stdio", command: "npx", args: ["-y", "--json"], env: { K: "v=1" } });

  expect((await runJson(box, ["server", "disable", "b"])).json).toMatchObject({ server: "b", change: "disabled" });
  expect((await endpoint()).kind).toBe("disabled");
  await run(box, ["server", "enable", "b"]);
  expect(read(real)).toBe(withB);
  await run(box, ["server", "remove", "b"]);
  expect(read(real)).toBe(original);
  expect([lstatSync(box.configFile).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([true, 0o640]);
  expect(readdirSync(box.files)).toEqual(["real.json"]);
});

test("with no config, adding a server makes one at the default path", async () => {
  const box = sandbox();
  const env = { TOOLCADDY_CONFIG: undefined, XDG_CONFIG_HOME: undefined, APPDATA: box.home };
  const args = ["server", "add", "web", "--url", "http://127.0.0.1:1/mcp", "--header", "X-Key: a:b"];
  // The default path comes from the home that a process starts with.
  const { json } = await runJson(box, args, { env, ownProcess: true });
  expect(json.config_file.startsWith(box.home)).toBe(true);
  expect(JSON.parse(read(json.config_file))).toEqual({
    mcpServers: { web: { url: "http://127.0.0.1:1/mcp", headers: { "X-Key": "a:b" } } },
  });
});

test("a malformed option is refused without being quoted, as it may be a secret", async () => {
  const { status, stderr } = await run(sandbox(), ["server", "add", "a", "--env", "hunter2", "--", "x"]);
  expect(status).toBe(2);
  expect(stderr).toContain('--env takes a name, "=" and a value.');
  expect(stderr).not.toContain("hunter2");
});

const ONE = '{ "mcpServers": { "a": { "command": "x" } } }';
test.each([
  ["a duplicate name", ONE, add("a"), "already"],
  ["an unknown name", ONE, { action: "remove", name: "b" }, 'no server "b"'],
  ["an entry that would be broken", ONE, { action: "add", name: "b", entry: { url: "x.y" } }, "would be broken"],
  ["a file that does not parse", ONE.slice(0, -1), add("b"), "closing }"],
  ["a file that does not load", '{ "policy": "lax" }', add("b"), "policy"],
  [
    "a server that a list turns off",
    ONE.replace("{", '{ "mcp": { "excluded": ["a"] },'),
    { action: "enable", name: "a" },
    "mcp.excluded",
  ],
])("%s is refused, and the file left alone", async (_, text, edit, cause) => {
  const file = configOf(text);
  await expect(editServer(file, edit)).rejects.toThrow(cause);
  expect(read(file)).toBe(text);
  expect(readdirSync(join(file, ".."))).not.toContain("config.json.lock");
});

test.each([
  '# mine\n[mcp_servers.a] # first\ncommand = "x"\n\n[mcp_servers.a.env]\nK = "v" # why\n',
  'note = """\r\n[mcp_servers.b]\r\n"""\r\n[mcp_servers."a"]\r\ncommand = \'x\'\r\nargs = [\r\n  "y", # z\r\n]\r\n',
  '[mcp_servers]\na = { command = "x#y" } # inline\n',
  'mcp_servers = { a = { command = "x" } }\n',
  'mcp_servers.a.command = "x"\n\n[tui]\nbell = true\n',
])("the TOML %j is edited in place", async (text) => {
  const file = configOf(text, "config.toml");
  await editServer(file, add("my b"));
  expect(await namesIn(file)).toEqual(["a", "my b"]);
  await editServer(file, { action: "remove", name: "my b" });
  expect(read(file)).toBe(text);
  expect((await editServer(file, { action: "disable", name: "a" })).endpoint.kind).toBe("disabled");
  expect(read(file)).toContain("enabled = false");
  expect((await editServer(file, { action: "enable", name: "a" })).endpoint.kind).toBe("stdio");
  expect(read(file).match(/# .*/g)).toEqual(text.match(/# .*/g));
  await editServer(file, { action: "remove", name: "a" });
  expect(await namesIn(file)).toEqual([]);
});

test.each([
  ONE,
  '{"mcp":{"servers":{"a":{"command":"x"}}}}',
  '{\n    "mcpServers": {\n        "a": { "command": "x", }, /* , */\n    },\n}',
  '{\n  "mcpServers": { "a": { "command": "x", "enabled": true } // here\n  }\n}',
])("edits that are undone leave %j as it was", async (text) => {
  const file = configOf(text);
  await editServer(file, add("b"));
  expect(await namesIn(file)).toEqual(["a", "b"]);
  expect((await editServer(file, { action: "disable", name: "a" })).endpoint.kind).toBe("disabled");
  await editServer(file, { action: "enable", name: "a" });
  await editServer(file, { action: "remove", name: "b" });
  expect(read(file)).toBe(text);
});

test("removing a server removes the entries that it was hiding", async () => {
  const file = configOf(
    '{ "servers": { "a": {}, "b": {} }, "mcpServers": { "a": {} }, "mcpServers": { "a": {}, "a": {} } }',
  );
  await editServer(file, { action: "remove", name: "a" });
  expect(await namesIn(file)).toEqual(["b"]);
});

test("edits made at once all take effect", async () => {
  const file = configOf("{}");
  await Promise.all(["a", "b", "c", "d"].map((name) => editServer(file, add(name))));
  expect((await namesIn(file)).sort()).toEqual(["a", "b", "c", "d"]);
});
