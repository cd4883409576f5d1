import { createWriteStream, existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { INTERVALS } from "../../domain/analytics/periods.js";
import { EVAL_FILES, type ReportQuery } from "../../features/analytics/api.js";
import { GatewayError, messageOf } from "../../lib/errors.js";
import type { GROUPINGS } from "../define/stats.js";
import { type GlobalOptions, report } from "../session.js";
import { counted, figure, oneLine } from "../terminal/text.js";
import { statsLines } from "./stats-lines.js";

interface StatsOptions extends GlobalOptions, ReportQuery {
  by: (typeof GROUPINGS)[number];
  export?: string;
}

async function writeLines(file: string, lines: AsyncIterable<string>): Promise<number> {
  let count = 0;
  async function* counting() {
    for await (const line of lines) {
      count++;
      yield line;
    }
  }
  await pipeline(counting, createWriteStream(file, { flags: "wx", mode: 0o600 }));
  return count;
}

function exportSet(options: StatsOptions, folder: string): Promise<void> {
  const refuse = (message: string) => new GatewayError("request_invalid", message, { hint: "Name another folder." });
  const pathOf = (file: string) => join(folder, `${file}.jsonl`);
  // Its labels may have been corrected since.
  const taken = EVAL_FILES.map(pathOf).find(existsSync);
  if (taken) throw refuse(`${taken} exists already.`);
  return report(options, async ({ gateway, caller }) => {
    const linesOf = (file: (typeof EVAL_FILES)[number]) => gateway.analytics.evalSet(caller, file, options);
    if ((await (await linesOf("queries"))[Symbol.asyncIterator]().next()).done) {
      throw new GatewayError("not_found", "No search whose text is kept was followed by a successful call.", {
        hint: 'Text is kept for "query_retention_days". Export once the gateway has been in use.',
      });
    }
    await mkdir(folder, { recursive: true }).catch((error: unknown) => {
      throw refuse(`${folder} can't be made: ${messageOf(error)}.`);
    });
    const queries = await writeLines(pathOf("queries"), await linesOf("queries"));
    const tools = await writeLines(pathOf("tools"), await linesOf("tools"));
    return {
      json: () => ({ folder, queries, tools }),
      lines: () => [
        oneLine(
          `Wrote ${figure(queries)} ${queries === 1 ? "query" : "queries"} and ${counted(tools, "tool")} to ${folder}.`,
        ),
        "The labels are what was called after each search, so they favour the ranking that produced them.",
      ],
    };
  });
}

export async function run(options: StatsOptions): Promise<void> {
  if (options.export) return exportSet(options, options.export);
  return report(options, async ({ gateway: { analytics }, caller }) => {
    const query = { ...options, interval: INTERVALS.find((interval) => interval === options.by) };
    const usage = await analytics.usage(caller, query);
    const performance = await analytics.performance(caller, query);
    return { json: () => ({ usage, performance }), lines: () => statsLines(usage, performance, options) };
  });
}
