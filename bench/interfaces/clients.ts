/** A client for each interface, all with the same methods. */
import { type ChildProcess, execFile, fork } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import type { FindResult, RunResult, ToolResult } from "../../src/index.js";
import type { Discovery } from "../../src/operations/schemas.js";
import { callForText, connect, isByKeyword, type Launch } from "../support/gateway.js";
import { startNode } from "../support/http-node.js";
import { summaryOf } from "./inputs.js";
import { type Run, type Timed, timed, type Watched, watchedGateway } from "./measure.js";

export type Era = "legacy" | "modern";

export interface Found {
  count: number;
  byKeyword: boolean;
}

export interface Interface {
  via: string;
  gateway: Watched;
  /** Only MCP has lists of calls and pages. */
  mcp?: Client;
  call(id: string, args: object): Promise<Timed<string>>;
  run(script: string): Promise<Timed<string>>;
  find(query: string): Promise<Timed<Found>>;
}

const beside = (file: string) => fileURLToPath(new URL(file, import.meta.url));
const nodeWith = (...args: string[]): Launch => ({ command: process.execPath, args });
const textOf = ({ content, structuredContent }: ToolResult) =>
  content.length === 0 ? summaryOf(structuredContent) : content.map(({ text }) => text).join("\n");

export const UPSTREAM = nodeWith(beside("upstream.mjs"));
export const EMPTY_NODE = nodeWith("-e", "0");
export const CALLING = { mcpServers: { up: UPSTREAM }, embeddings: "none" };

/** Runs a program to its end, and gives its output. */
export const runToEnd = ({ command, args, env }: Launch) =>
  timed(async () => {
    const options = { env: { ...process.env, ...env }, maxBuffer: Infinity };
    return (await promisify(execFile)(command, args, options)).stdout.trimEnd();
  });

export const oneShot = (tool: string, args: object, times = 1) =>
  runToEnd(nodeWith(beside("one-shot.mjs"), tool, JSON.stringify(args), String(times)));

/** Forks a script of this folder, and waits for its first message. The script ends when it is disconnected. */
export async function forked(run: Run, file: string, args: string[] = [], env = {}): Promise<[ChildProcess, string]> {
  const child = fork(beside(file), args, { execArgv: [], env: { ...process.env, ...env }, serialization: "advanced" });
  const exited = once(child, "exit");
  run.defer(() => {
    if (child.connected) child.disconnect();
    return exited;
  });
  const [first] = await Promise.race([once(child, "message"), exited]);
  if (typeof first !== "string") throw new Error(`${file} ended as it started.`);
  return [child, first];
}

export async function stdioClient(run: Run, launch: Launch): Promise<Client> {
  const client = await connect(launch);
  run.defer(() => client.close());
  return client;
}

export async function httpClient(run: Run, url: string, era: Era): Promise<Client> {
  const mode = era === "modern" ? { pin: "2026-07-28" } : "legacy";
  const client = new Client({ name: "bench", version: "1" }, { versionNegotiation: { mode } });
  await client.connect(new StreamableHTTPClientTransport(new URL(url)));
  run.defer(() => client.close());
  return client;
}

export const callOver = (client: Client, tool: string, args: object) =>
  timed(async () => textOf(await client.callTool({ name: tool, arguments: { ...args } })));

const overMcp = (via: string, gateway: Watched, mcp: Client, isFlat: boolean): Interface => ({
  via,
  gateway,
  mcp,
  call: (name, args) =>
    isFlat ? callOver(mcp, name, args) : callOver(mcp, "call_read_tool", { name, arguments: args }),
  run: (script) => callOver(mcp, "call_read_tool", { script }),
  find: (query) =>
    timed(async () => {
      const reply = JSON.parse(await callForText(mcp, "find_tools", { query }));
      return { count: reply.tools.length, byKeyword: isByKeyword(reply) };
    }),
});

/** Through a relay and the shared process, as a client gets by default. */
export const overStdio = async (run: Run, gateway: Watched, { isFlat = false } = {}) =>
  overMcp("stdio", gateway, await stdioClient(run, gateway.command("serve")), isFlat);

/** The upstream alone, with its tools under their own names. */
export async function underOwnName(run: Run, gateway: Watched): Promise<Pick<Interface, "via" | "gateway" | "call">> {
  const mcp = await stdioClient(run, gateway.command("serve", "--server", "up"));
  return { via: "stdio, own name", gateway, call: (id, args) => callOver(mcp, id.replace("up__", ""), args) };
}

/** A stdio client's way to an upstream over HTTP, and a client that reaches a second such upstream directly. */
export async function toHttpUpstream(run: Run, era: Era, { isFlat = false } = {}) {
  const start = async () => `${(await forked(run, "upstream.mjs"))[1]}/${era}`;
  const mode = isFlat && { tool_exposure_mode: "direct_flat" };
  const gateway = watchedGateway({ ...CALLING, ...mode, mcpServers: { up: { url: await start() } } });
  return {
    through: { ...(await overStdio(run, gateway, { isFlat })), via: `stdio, to a ${era} server over HTTP` },
    direct: await httpClient(run, await start(), era),
  };
}

/** MCP in both eras and REST, on one node. */
export async function overHttp(run: Run, gateway: Watched, { isFlat = false } = {}) {
  const node = await startNode(gateway.command("serve"));
  run.defer(node.stop);
  const inEra = async (era: Era) =>
    overMcp(`MCP over HTTP, ${era}`, gateway, await httpClient(run, `${node.url}/mcp`, era), isFlat);
  const rest: Interface = {
    via: "REST",
    gateway,
    call: (id, parameters) =>
      timed(async () => textOf((await node.post<{ result: ToolResult }>(`execute/${id}`, { parameters })).result)),
    run: (script) => timed(async () => String((await node.post<RunResult>("../scripts/run", { script })).value)),
    find: (query) =>
      timed(async () => {
        const { tools, search_mode } = await node.post<Discovery>("discover", { query });
        return { count: tools.length, byKeyword: search_mode !== "hybrid" };
      }),
  };
  return { legacy: await inEra("legacy"), modern: await inEra("modern"), rest };
}

export async function asLibrary(run: Run, gateway: Watched): Promise<Interface> {
  const [host] = await forked(run, "library-host.mjs", [gateway.configFile, gateway.dataDir], gateway.env);
  host.on("message", (reply: { id: number }) => host.emit(`reply ${reply.id}`, reply));
  const ended = new AbortController();
  host.on("exit", () => ended.abort());
  let sent = 0;

  async function ask<Reply, Value>(method: string, args: unknown[], read: (reply: Reply) => Value) {
    const id = sent++;
    host.send({ id, method, args });
    const [{ ms, value, error }] = await once(host, `reply ${id}`, { signal: AbortSignal.any([ended.signal]) });
    if (error) throw new Error(error);
    return { ms, value: read(value) };
  }
  host.setMaxListeners(0);
  return {
    via: "Library",
    gateway,
    call: (id, args) => ask("call", [id, args], textOf),
    run: (script) => ask("run", [script], ({ value }: RunResult) => String(value)),
    find: (query) =>
      ask("find", [query], ({ tools, degraded }: FindResult) => ({ count: tools.length, byKeyword: !!degraded })),
  };
}

export const atCommandLine = (gateway: Watched): Interface => ({
  via: "Command line",
  gateway,
  call: (id, args) => runToEnd(gateway.command("call", id, JSON.stringify(args))),
  run: (script) => runToEnd(gateway.command("run", "--eval", script)),
  async find(query) {
    const { ms, value } = await runToEnd(gateway.command("find", query, "--json"));
    const { tools, search_mode } = JSON.parse(value) as Discovery;
    return { ms, value: { count: tools.length, byKeyword: search_mode !== "hybrid" } };
  },
});
