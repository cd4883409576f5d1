import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { serveHttp } from "../../src/http/server.js";
import { connectClient } from "../support/clients.js";
import { run } from "../support/commands.js";
import { send } from "../support/http.js";
import { ADMIN_TOKEN } from "../support/processes.js";
import { callOn, sandbox, tool } from "../support/sandbox.js";
import { listen, mcp, node } from "./rig.js";

/** Each secret starts and ends with the mark, so that a cut or escaped one is still noticed. */
const MARK = "qzcanary";
const canary = (name) => `${MARK}-${name}/~-${MARK}`;
const base64 = (text) => Buffer.from(text).toString("base64");
const quoting = ({ url, headers }) => `denied ${url} ${headers["x-key"]} ${headers.authorization}`;

function answerCall(request, { how }, response) {
  const quote = quoting(request);
  if (how === "http") return response.writeHead(500).end(quote);
  // Only the start of a long body is shown, and the cut falls within one of these.
  if (how === "long") return response.writeHead(500).end(` ${request.headers["x-key"]}`.repeat(50));
  if (how === "garbled")
    return response.writeHead(200, { "content-type": "application/json" }).end(request.headers["x-key"]);
  if (how === "result") return { result: { content: [{ type: "text", text: quote }] } };
  return { error: { code: -32000, message: quote, data: { seen: [quote] } } };
}

async function leakyServers(box) {
  const remote = await listen(mcp(answerCall));
  const locked = await listen((request, response) => response.writeHead(403).end(quoting(request)));
  const local = box.fixture("local", { tools: [tool("get")], stderr: `using ${canary("file")}` });
  const crashing = box.fixture("crashing", { stderr: `bad key ${canary("command")}`, exitWith: 1 });
  const supplied = box.fixture("supplied", { stderr: `bad key ${canary("auth_command")}`, exitWith: 1 });
  const env = { A: "${secret:env}", B: "${secret:file}", C: "${secret:command}" };
  const inline = (url) => ({ url: `${url}/?q=\${secret:env}`, headers: { "X-Key": "${secret:command}" } });

  const secrets = {};
  for (const prefix of ["", "auth_"]) {
    const variable = `TOOLCADDY_TEST_${prefix}KEY`;
    vi.stubEnv(variable, canary(`${prefix}env`));
    writeFileSync(join(box.home, `${prefix}key`), `${canary(`${prefix}file`)}\r\n`);
    secrets[`${prefix}env`] = { env: variable };
    secrets[`${prefix}file`] = { file: `${prefix}key` };
    secrets[`${prefix}command`] = { command: node(`console.log("${canary(`${prefix}command`)}")`) };
  }
  vi.stubEnv("TOOLCADDY_TEST_HEADER", canary("auth_header"));
  secrets.auth_header = { env: "TOOLCADDY_TEST_HEADER" };
  const mcpServers = {
    local: { ...local.entry, env },
    crashing: { ...crashing.entry, env: { C: env.C } },
    remote: inline(remote.url),
    locked: inline(locked.url),
    keyed: { url: remote.url, auth: { type: "api_key", query: "k", key: { secret: "auth_file" } } },
    headed: { url: remote.url, auth: { type: "api_key", header: "X-Key", key: { secret: "auth_header" } } },
    basic: { url: remote.url, auth: { type: "basic", username: "me", password: { secret: "auth_env" } } },
    supplied: { ...supplied.entry, auth: { type: "env", env: { A: { secret: "auth_command" } } } },
  };
  return { config: { secrets, mcpServers }, remote, locked, crashing };
}

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => [name, readFileSync(join(parentPath, name), "latin1")]);

test("secrets that upstreams quote reach no reply, report, log or stored byte", async () => {
  const box = sandbox();
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv("TOOLCADDY_ADMIN_TOKEN", ADMIN_TOKEN);
  const { config, remote, locked, crashing } = await leakyServers(box);
  const logged = [];
  const log = { info: (line) => logged.push(line), warn: (line) => logged.push(line) };
  const gateway = await box.open(config, { log });
  const http = await serveHttp(gateway, { host: "127.0.0.1", port: 0, dataDir: box.dataDir, log });
  onTestFinished(http.close);
  await gateway.catalog.waitForListings();
  const { call, find } = await connectClient(box, { over: "http", url: http.url });
  const rest = async (path, body = undefined) => {
    const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
    return (await send(http.url + path, { method: body ? "POST" : "GET", body, headers })).raw;
  };

  /** Outputs that pass an upstream's words on, and so must show that something was hidden. */
  const quoted = {};
  const others = {};
  const quote = `${canary("env")} ${encodeURIComponent(canary("file"))} ${base64(canary("command"))}`;
  const failures = [
    ["local__get", { error: { code: -32000, message: quote, data: quote } }],
    ["remote__get", { how: "http" }],
    ["remote__get", { how: "long" }],
    ["remote__get", { how: "rpc" }],
    ["keyed__get", { how: "http" }],
    ["keyed__get", { how: "rpc" }],
    ["headed__get", { how: "http" }],
    ["headed__get", { how: "long" }],
    ["headed__get", { how: "rpc" }],
    ["headed__get", { how: "result" }],
    ["keyed__get", { how: "result" }],
    ["basic__get", { how: "rpc" }],
    ["supplied__get", {}],
    ["crashing__get", {}],
    ["locked__get", {}],
    ["local__get", { stderr: quote, exitWith: 1 }],
  ];
  for (const [n, [name, args]] of failures.entries()) {
    quoted[`MCP ${n} ${name}`] = JSON.stringify(await call("call_tool", { name, arguments: args }));
    quoted[`REST ${n} ${name}`] = await rest(`/api/v1/tools/execute/${name}`, { parameters: args });
  }
  for (const name of ["remote__get", "headed__get"]) {
    others[name] = JSON.stringify(await call("call_tool", { name, arguments: { how: "garbled" } }));
    expect(others[name]).toContain("not valid JSON");
  }
  quoted.result = await call("call_tool", {
    name: "local__get",
    arguments: { result: { isError: true, content: [{ type: "text", text: quote }] } },
  }).then(JSON.stringify);
  others.find = JSON.stringify([await find({ query: "get" }), await find({})]);
  others.discover = await rest("/api/v1/tools/discover", { query: "get" });
  for (const path of ["tools/registry", "credentials", "quarantine", "approvals"])
    others[path] = await rest(`/api/v1/${path}`);
  quoted.audit = await rest("/api/v1/audit");
  quoted.export = await rest("/api/v1/audit/export?format=csv");
  others.health = await rest("/health");

  const stored = filesIn(box.dataDir);
  await http.close();
  await gateway.close();
  const cli = async (words) =>
    Object.values(await run({ env: { ...process.env, ...box.env } }, words.split(" "))).join();
  const reports = ["status --json", "activity --errors --json", "server logs local", "server logs supplied"];
  await Promise.all(reports.map(async (words) => Object.assign(quoted, { [words]: await cli(words) })));
  quoted.log = logged.join("\n");
  quoted.data = [...stored, ...filesIn(box.dataDir)].join();

  for (const { received } of [remote, locked]) expect(received.map(quoting).join()).toContain(canary("command"));
  const sent = decodeURIComponent(remote.received.map(quoting).join());
  for (const name of ["auth_header", "auth_file"]) expect(sent).toContain(canary(name));
  for (const [name, text] of Object.entries(quoted))
    expect.soft(text.includes("[redacted]"), `${name}: ${text.slice(0, 300)}`).toBe(true);
  const leak = new RegExp(
    `${MARK.slice(0, 6)}.{0,40}|${base64(MARK).slice(0, 8)}|${base64(`me:${MARK}`).slice(0, 12)}`,
  );
  for (const [name, text] of Object.entries({ ...quoted, ...others }))
    expect.soft(text.match(leak)?.[0], name).toBeUndefined();

  const given = Object.entries(crashing.launches()[0].env).filter(
    ([, value]) => value.includes(MARK) || value === ADMIN_TOKEN,
  );
  expect(given).toEqual([["C", canary("command")]]);
});

test("a secret under an unremarkable name is hidden too, and the settings beside it are not", async () => {
  const box = sandbox();
  const [inEnv, inHeader, inArgs, inPath] = [canary("env"), canary("header"), `${MARK}0a1b2c3d4e`, `${MARK}5f6a7b8c9d`];
  const settings = { WORKERS: "1", COLOUR: "true", STAGE: "production", NOTES: box.files };
  const readable = Object.values(settings).join(" ");
  const { entry } = box.fixture("crashing", { stderr: `bad ${inEnv} ${inArgs} in ${readable}`, exitWith: 1 });
  const { url } = await listen((request, response) =>
    response.writeHead(500).end(`${request.url} ${request.headers["x-acme"]}`),
  );
  const headers = { "X-Acme": inHeader };
  const gateway = await box.open({
    mcpServers: {
      crashing: { ...entry, args: [...entry.args, inArgs], env: { ACME: inEnv, ...settings } },
      remote: { type: "http", url: `${url}/${inPath}`, headers, retries: 0 },
      plain: { type: "rest", url, headers, retries: 0, http_tools: [{ name: "get", endpoint: "/get" }] },
    },
  });
  await gateway.sync();
  const outputs = {};
  for (const server of ["crashing", "remote", "plain"])
    outputs[server] = await callOn(gateway, `${server}__get`).catch(({ message, hint }) => `${message} ${hint}`);
  await gateway.close();
  const reports = ["doctor", "status --json", "activity --errors --json", "server logs crashing"];
  await Promise.all(reports.map(async (words) => (outputs[words] = (await run(box, words.split(" "))).stdout)));
  outputs.data = filesIn(box.dataDir).join();

  for (const [name, text] of Object.entries(outputs)) {
    expect.soft(text.match(`${MARK}.{0,40}`)?.[0], name).toBeUndefined();
    expect.soft(text.includes("[redacted]"), name).toBe(true);
  }
  for (const name of ["crashing", "doctor", "status --json", "server logs crashing"])
    expect(outputs[name]).toContain(readable);
});
