/** Small calls: one at a time, in a list, and from a script. */
import type { Client } from "@modelcontextprotocol/client";
import {
  asLibrary,
  atCommandLine,
  CALLING,
  callOver,
  forked,
  httpClient,
  oneShot,
  overHttp,
  overStdio,
  runToEnd,
  stdioClient,
  toHttpUpstream,
  UPSTREAM,
} from "./clients.js";
import { seeded } from "./inputs.js";
import { byTurns, checked, type Run, sizeInBytes, timed, watchedGateway } from "./measure.js";

const ECHO = "up__echo";
const messageOf = (bytes: number) => seeded(bytes).words(bytes).slice(0, bytes).trim();

async function start(run: Run) {
  const forCommands = watchedGateway(CALLING);
  const [direct, stdio, http, library] = await Promise.all([
    stdioClient(run, UPSTREAM),
    overStdio(run, watchedGateway(CALLING)),
    overHttp(run, watchedGateway(CALLING)),
    asLibrary(run, watchedGateway(CALLING)),
    runToEnd(forCommands.command("sync")),
  ]);
  return { direct, stdio, ...http, library, commandLine: atCommandLine(forCommands) };
}

export async function calls(run: Run): Promise<void> {
  const { direct, stdio, legacy, modern, rest, library, commandLine } = await start(run);
  const [, url] = await forked(run, "upstream.mjs");
  const [sdkLegacy, sdkModern] = [
    await httpClient(run, `${url}/legacy`, "legacy"),
    await httpClient(run, url, "modern"),
  ];
  const remote = [await toHttpUpstream(run, "legacy"), await toHttpUpstream(run, "modern")];
  const pairs = [
    [stdio, direct, "A direct call", "2.5 times"],
    [legacy, sdkLegacy, "An SDK server over HTTP", "2.5 times"],
    [modern, sdkModern, "An SDK server over HTTP", "2.5 times"],
    [rest, sdkLegacy, "An SDK server over HTTP"],
    [library, direct, "A direct call"],
    ...remote.map((one) => [one.through, one.direct, "An SDK server over HTTP", "2.5 times"] as const),
  ] as const;

  for (const [at, bytes] of run.sizes(1e3, 1e4).entries()) {
    const args = { message: messageOf(bytes) };
    const isEcho = (text: string) => text === args.message;
    const about = { feature: "A call", size: sizeInBytes(bytes) };
    for (const [{ via, gateway, call }, server, baseline, target] of pairs) {
      const [plain, ours] = await byTurns(
        [
          { once: () => checked(callOver(server, "echo", args), isEcho) },
          { once: () => checked(call(ECHO, args), isEcho), gateway },
        ],
        { rounds: 15, turn: 10, warmUp: at === 0 ? 200 : 10 },
      );
      run.report({ ...about, via, ...ours, baseline, baselineMs: plain.ms, target: at === 0 ? target : undefined });
    }
    const { via, gateway, call } = commandLine;
    const [plain, ours] = await byTurns(
      [
        { once: () => checked(oneShot("echo", args), isEcho) },
        { once: () => checked(call(ECHO, args), isEcho), gateway },
      ],
      { rounds: 3 },
    );
    run.report({ ...about, via, ...ours, baseline: "A one-shot SDK client", baselineMs: plain.ms });
  }
}

export async function scripts(run: Run): Promise<void> {
  const { direct, stdio, legacy, modern, rest, library, commandLine } = await start(run);
  const args = { message: messageOf(100) };

  for (const count of run.sizes(5, 50)) {
    const size = `${count} calls`;
    const hasAll = (text: string) => text.split(args.message).length === count + 1;
    const script = `let all = ""; for (let n = 0; n < ${count}; n++) all += await tools.${ECHO}(${JSON.stringify(args)}); return all;`;
    const list = { calls: Array(count).fill({ name: ECHO, arguments: args }) };
    async function oneByOne(): Promise<string> {
      let all = "";
      for (let call = 0; call < count; call++) all += (await callOver(direct, "echo", args)).value;
      return all;
    }
    const ways = [
      ...[stdio, legacy, modern].map(({ via, gateway, mcp }) => ({
        feature: "A list of calls",
        via,
        gateway,
        once: () => checked(callOver(mcp as Client, "call_read_tool", list), hasAll),
      })),
      ...[stdio, legacy, modern, rest, library].map((client) => ({
        feature: "A script",
        ...client,
        once: () => checked(client.run(script), hasAll),
      })),
    ];
    for (const way of ways) {
      const [plain, ours] = await byTurns([{ once: () => checked(timed(oneByOne), hasAll) }, way], {
        rounds: 5,
        warmUp: 3,
      });
      run.report({
        feature: way.feature,
        via: way.via,
        size,
        ...ours,
        baseline: "The calls, direct",
        baselineMs: plain.ms,
      });
    }
    const { via, gateway } = commandLine;
    const [plain, ours] = await byTurns(
      [
        { once: () => checked(oneShot("echo", args, count), (text) => text === args.message) },
        { once: () => checked(commandLine.run(script), hasAll), gateway },
      ],
      { rounds: 1 },
    );
    run.report({ feature: "A script", via, size, ...ours, baseline: "A one-shot SDK client", baselineMs: plain.ms });
  }
}
