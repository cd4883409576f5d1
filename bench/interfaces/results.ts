/** Large results of several kinds: whole, as a preview, and a page of one. A row shows its worst kind. */
import { writeFileSync } from "node:fs";
import type { Client } from "@modelcontextprotocol/client";
import { groupBy } from "../../src/lib/collections.js";
import { scratchPath } from "../support/gateway.js";
import {
  asLibrary,
  atCommandLine,
  CALLING,
  callOver,
  oneShot,
  overHttp,
  overStdio,
  runToEnd,
  stdioClient,
  toHttpUpstream,
  UPSTREAM,
  underOwnName,
} from "./clients.js";
import { KINDS, resultOf, STRUCTURED_KINDS, summaryOf } from "./inputs.js";
import { byTurns, checked, type Figures, type Row, type Run, sizeInBytes, watchedGateway } from "./measure.js";

const FORMS = [
  ...KINDS.map((kind) => ({ kind, isStructured: false })),
  ...STRUCTURED_KINDS.map((kind) => ({ kind, isStructured: true })),
];
const SIZES = [
  { bytes: 1e5, rounds: 5, warmUp: 2 },
  { bytes: 1e6, rounds: 3 },
  { bytes: 1e7, rounds: 1 },
];

type Sample = Pick<Row, "feature" | "via" | "baseline" | "baselineMs"> & Figures & { kind: string };

const ratioOf = ({ ms, baselineMs }: Sample) => ms / baselineMs;
const withoutSpace = (text: string) => text.replace(/\s/g, "");

function worstOf(samples: Sample[], size: string): Row {
  const ranked = samples.toSorted((a, b) => ratioOf(b) - ratioOf(a));
  return {
    ...(ranked[0] as Sample),
    size,
    target: "4 times",
    stall: Math.max(...samples.map(({ stall = 0 }) => stall)),
    megabytes: Math.max(...samples.map(({ megabytes = 0 }) => megabytes)),
    notes: ranked.map((sample) => `${sample.kind} ${ratioOf(sample).toFixed(1)}`).join(", "),
  };
}

export async function results(run: Run): Promise<void> {
  const flat = () => watchedGateway({ ...CALLING, tool_exposure_mode: "direct_flat" });
  const commandLine = atCommandLine(watchedGateway(CALLING));
  const [direct, paged, stdio, { modern, rest }, library, ownName, remote] = await Promise.all([
    stdioClient(run, UPSTREAM),
    overStdio(run, watchedGateway(CALLING)),
    overStdio(run, flat(), { isFlat: true }),
    overHttp(run, flat(), { isFlat: true }),
    asLibrary(run, flat()),
    underOwnName(run, watchedGateway(CALLING)),
    toHttpUpstream(run, "modern", { isFlat: true }),
    runToEnd(commandLine.gateway.command("sync")),
  ]);

  for (const { bytes, ...repeats } of run.sizes(...SIZES)) {
    const samples: Sample[] = [];
    for (const { kind, isStructured } of FORMS) {
      const [tool, name] = isStructured ? ["read_structured", `structured ${kind}`] : ["read", kind];
      const id = `up__${tool}`;
      const { text, last, page } = resultOf(kind, bytes);
      const args = { file: scratchPath() };
      writeFileSync(args.file, text);
      const whole = isStructured ? summaryOf(JSON.parse(text)) : text;
      const isWhole = (answer: string) => answer === whole;
      let handle: string | undefined;
      function isPreview(answer: string) {
        handle = /^handle: (\S+)/.exec(answer)?.[1];
        return handle && withoutSpace(answer).includes(withoutSpace(text.slice(0, 40)));
      }
      const hasLast = (answer: string) => withoutSpace(answer).includes(withoutSpace(last));
      const ways = [
        ...[stdio, ownName, modern, rest, library, remote.through].map((client) => ({
          ...client,
          feature: "A whole result",
          once: () => checked(client.call(id, args), isWhole),
        })),
        { ...paged, feature: "A preview", once: () => checked(paged.call(id, args), isPreview) },
        // A page's turn follows a preview's, so it is always the first page of its result.
        {
          ...paged,
          feature: "A page",
          once: () => checked(callOver(paged.mcp as Client, "read_result", { handle, ...page }), hasLast),
        },
      ];
      const [plain, plainOverHttp, ...figures] = await byTurns(
        [
          { once: () => checked(callOver(direct, tool, args), isWhole) },
          { once: () => checked(callOver(remote.direct, tool, args), isWhole) },
          ...ways,
        ],
        // An upstream parses structured content at its first call.
        { warmUp: Number(isStructured), ...repeats },
      );
      for (const [at, { feature, via }] of ways.entries()) {
        const against =
          via === remote.through.via
            ? { baseline: "An SDK server over HTTP", baselineMs: plainOverHttp.ms }
            : { baseline: "A direct call", baselineMs: plain.ms };
        samples.push({ feature, via, kind: name, ...against, ...(figures[at] as Figures) });
      }
      if (isStructured) continue;
      const [shot, command] = await byTurns(
        [
          { once: () => checked(oneShot(tool, args), isWhole) },
          { ...commandLine, once: () => checked(commandLine.call(id, args), isWhole) },
        ],
        { rounds: 1 },
      );
      const against = { baseline: "A one-shot SDK client", baselineMs: shot.ms };
      samples.push({ feature: "A whole result", via: commandLine.via, kind, ...against, ...command });
    }
    for (const row of groupBy(samples, ({ feature, via }) => feature + via).values()) {
      run.report(worstOf(row, sizeInBytes(bytes)));
    }
  }
}
