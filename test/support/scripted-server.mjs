// A scripted MCP server on stdio, for behaviour that real servers show only by accident.
// Its script is a JSON file, which it reads again for each listing: { tools, pageSize?, stuckCursor?, ... }.
// It appends what it receives to that file's name plus ".log", and announces a change when the file changes.
import { appendFileSync, readFileSync, unwatchFile, watchFile } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const text = (value) => ({ content: [{ type: "text", text: value }] });

/** `host` is `process`, or as much of one as this uses. Its `signal`, if any, says that the server has ended. */
export function serveScript(file, host) {
  const { pid, env, stdin, stdout, signal } = host;
  const script = () => JSON.parse(readFileSync(file, "utf8"));
  const log = (line) => appendFileSync(`${file}.log`, `${line}\n`);
  const print = (stream, line) => void (signal?.aborted || stream.write(`${line}\n`));
  const send = (message) => print(stdout, JSON.stringify({ jsonrpc: "2.0", ...message }));

  log(JSON.stringify({ method: "launched", params: { pid, env } }));
  const { banner, stderr, exitWith, silent, quiet, diesOnProbe, instructions } = script();
  if (banner) print(stdout, banner);
  if (stderr) print(host.stderr, stderr);
  if (exitWith !== undefined) return host.exit(exitWith);
  if (!quiet) {
    const announce = () => send({ method: "notifications/tools/list_changed" });
    watchFile(file, { interval: 20, persistent: false }, announce);
    signal?.addEventListener("abort", () => unwatchFile(file, announce));
  }

  const methods = {
    initialize: ({ protocolVersion }) => ({
      protocolVersion,
      capabilities: {
        tools: { listChanged: !quiet },
        prompts: script().prompts && {},
        resources: script().resources && {},
      },
      serverInfo: { name: "fixture", version: "1" },
      instructions,
    }),

    "tools/list"({ cursor = "0" } = {}) {
      const { tools, pageSize = Infinity, stuckCursor, ttlMs } = script();
      const end = Number(cursor) + pageSize;
      const nextCursor = stuckCursor ? "0" : end < tools.length ? String(end) : undefined;
      return { tools: tools.slice(Number(cursor), end), nextCursor, ttlMs };
    },

    "prompts/list": () => ({ prompts: script().prompts }),
    "resources/list": () => ({ resources: script().resources }),

    // The arguments say what to do. With none of these, the result is the request's own line.
    async "tools/call"({ arguments: args = {} }, line, id) {
      if (args.sleepMs) await sleep(args.sleepMs, undefined, { signal });
      if (args.stderr) print(host.stderr, args.stderr);
      if (args.exitWith !== undefined) return host.exit(args.exitWith);
      if (args.error) return send({ id, error: args.error });
      if (args.rawResult) return print(stdout, `{"jsonrpc":"2.0","id":${id},"result":${args.rawResult}}`);
      if (args.tellPid) return text(String(pid));
      return args.result ?? text(line);
    },
  };

  async function answer(line) {
    log(line);
    const { id, method, params } = JSON.parse(line);
    if (silent || id === undefined || method === undefined) return;
    if (method === "server/discover" && diesOnProbe) return host.exit(1);
    if (!methods[method]) return send({ id, error: { code: -32601, message: "Method not found" } });
    const result = await methods[method](params, line, id);
    if (result) send({ id, result });
  }

  createInterface({ input: stdin, signal }).on("line", (line) =>
    answer(line).catch((error) => {
      print(host.stderr, error.stack);
      host.exit(1);
    }),
  );
}
