import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { loadConfig } from "../../src/config/load.js";
import { ConfigWatch } from "../../src/config/watch.js";
import { redactExact } from "../../src/lib/redact.js";
import { isAlive, sandbox } from "../support/sandbox.js";
import { configured, node } from "./rig.js";

const COUNTING = node("fs.appendFileSync('runs', '.'); console.log('value-' + fs.statSync('runs').size)");

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

test.each([
  ["a last newline", "s3cret \n", "s3cret "],
  ["a BOM and CRLF", "\ufeffone\r\ntwo\r\n\r\n", "one\ntwo"],
  ["UTF-16", Buffer.from("\ufeffs3crét\r\n", "utf16le"), "s3crét"],
])("a file with %s", async (_, content, value) => {
  const { home } = sandbox();
  writeFileSync(join(home, "key"), content);
  const { secrets } = await configured({ secrets: { key: { file: "key" } } }, home);
  expect(await secrets.read({ secret: "key" })).toBe(value);
  expect(secrets.known()).toEqual([value]);
});

test("a command runs when needed, once for all who ask, and again when refused or out of date", async () => {
  const { home } = sandbox();
  const { secrets } = await configured({ secrets: { key: { command: COUNTING, ttl_ms: 60_000 } } }, home);
  const read = (options = {}) => secrets.read({ secret: "key" }, options);
  expect(existsSync(join(home, "runs"))).toBe(false);
  expect([...(await Promise.all([read(), read()])), await read()]).toEqual(["value-1", "value-1", "value-1"]);
  expect(await Promise.all([read({ fresh: true }), read({ fresh: true })])).toEqual(["value-2", "value-2"]);
  vi.setSystemTime(Date.now() + 60_001);
  expect(await read()).toBe("value-3");
  expect(secrets.known().toSorted()).toEqual(["value-1", "value-2", "value-3"]);
});

test("no shell reads a command's arguments", async () => {
  const { secrets } = await configured({
    secrets: { key: { command: node("console.log(process.argv[1])", "a; $B *") } },
  });
  expect(await secrets.read({ secret: "key" })).toBe("a; $B *");
});

test.each([
  [{ env: "TOOLCADDY_TEST_UNSET" }, "TOOLCADDY_TEST_UNSET is not set"],
  [{ file: "${TOOLCADDY_TEST_UNSET}/key" }, "TOOLCADDY_TEST_UNSET is not set"],
  [{ file: "absent" }, "absent was not found"],
  [{ file: "files" }, "files is a folder"],
  [{ command: ["toolcaddy-no-such-vault"] }, '"toolcaddy-no-such-vault" was not found'],
  [{ command: node("console.log('hush'); console.error('hush'); process.exit(3)") }, "exited with status 3"],
  [{ command: node("console.log()") }, "gave nothing"],
  [{ command: node("console.log('hush'.repeat(3e5))") }, "more than 1 MiB"],
])("%j fails with its cause and no value", async (key, cause) => {
  const { secrets } = await configured({ secrets: { key } }, sandbox().home);
  const error = await secrets.read({ secret: "key" }).catch((thrown) => thrown);
  expect(error).toMatchObject({ code: "config_invalid", message: expect.stringContaining(cause) });
  expect(error.message).toContain('"key"');
  expect(error.message).not.toContain("hush");
});

test("a command that hangs is ended, and the failure is not kept", async () => {
  const { home } = sandbox();
  const pidFile = join(home, "pid");
  const script =
    "if (fs.existsSync('pid')) console.log('at-last'); else fs.writeFileSync('pid', String(process.pid)), setInterval(() => {}, 1e3)";
  const { secrets } = await configured({ secrets: { key: { command: node(script) } } }, home);
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  const failure = secrets.read({ secret: "key" }).catch((error) => error.message);
  await vi.waitFor(() => expect(readFileSync(pidFile, "utf8")).not.toBe(""), { timeout: 10_000 });
  vi.advanceTimersByTime(30_000);
  expect(await failure).toContain("gave no answer in 30000 ms");
  vi.useRealTimers();
  await expect.poll(() => isAlive(Number(readFileSync(pidFile, "utf8")))).toBe(false);
  expect(await secrets.read({ secret: "key" })).toBe("at-last");
});

test("what is known is bounded, and tokens don't push out a configured secret", async () => {
  vi.stubEnv("TOOLCADDY_TEST_KEY", "configured");
  const { secrets } = await configured({ secrets: { key: { env: "TOOLCADDY_TEST_KEY" } } });
  await secrets.read({ secret: "key" });
  for (let n = 0; n < 5_000; n++) secrets.remember(`token-${n}`);
  expect(secrets.known()).toHaveLength(1_001);
  expect(secrets.known()).toEqual(expect.arrayContaining(["configured", "token-4999"]));
});

test("${secret:NAME} fills a server's entry, and a failure breaks only the server that uses it", async () => {
  const { home } = sandbox();
  const mcpServers = {
    local: { command: "x", args: ["${secret:key}", "$${secret:lost}"], env: { A: "a-${secret:key}" } },
    remote: { url: "https://example.com/?q=${secret:key}", headers: { B: "${secret:key}" } },
    failing: { command: "x", env: { A: "${secret:lost}" } },
    misspelt: { command: "x", env: { A: "${secret:kye}" } },
    off: { command: "x", disabled: true, env: { A: "${secret:unused}" } },
  };
  const secrets = { key: { command: COUNTING }, unused: { command: [...COUNTING, "2"] }, lost: { file: "absent" } };
  const [local, remote, failing, misspelt] = (await loadConfig({ mcpServers, secrets }, { cwd: home })).servers;
  expect(local.endpoint).toMatchObject({ args: ["value-1", "${secret:lost}"], env: { A: "a-value-1" } });
  expect(remote.endpoint).toMatchObject({ url: "https://example.com/?q=value-1", headers: { B: "value-1" } });
  expect(local.secrets).toContain("value-1");
  expect(remote.secrets).toEqual(["value-1"]);
  expect(failing.endpoint).toEqual({
    kind: "broken",
    reason: expect.stringMatching(/^the secret "lost".*not found/),
    missing: { secret: "lost" },
  });
  expect(misspelt.endpoint.reason).toContain('but has "key"');
  expect(readFileSync(join(home, "runs"), "utf8")).toBe(".");
});

test("reloading the config doesn't run a command again", async () => {
  const box = sandbox();
  box.writeConfig({ secrets: { key: { command: COUNTING } }, mcpServers: { a: { command: "${secret:key}" } } });
  const watch = new ConfigWatch(box.configFile);
  await watch.load();
  expect((await watch.load()).servers[0].endpoint.command).toBe("value-1");
});

test.each([
  [{}, "exactly one of"],
  [{ env: "A", file: "b" }, "exactly one of"],
  [{ command: "op read x" }, "a program and its arguments"],
])("the secret %j is refused", async (key, cause) => {
  await expect(loadConfig({ secrets: { key } })).rejects.toThrow(cause);
});

test("a secret is hidden however it is encoded", () => {
  const secret = "p@ss word/~?>é+1";
  expect(redactExact(new URLSearchParams({ key: secret }).toString(), [secret])).toBe("key=[redacted]");
  for (const user of ["", "a:", "ab:", "abc:"]) {
    for (const alphabet of ["base64", "base64url"]) {
      const shown = redactExact(Buffer.from(user + secret).toString(alphabet), [secret]);
      expect(shown).toMatch(/^.{0,6}\[redacted\].{0,3}$/);
    }
  }
});
