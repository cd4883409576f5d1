import { createWriteStream, existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { EVAL_FILES } from "../../features/analytics/api.js";
import { GatewayError, messageOf } from "../../lib/errors.js";
import { counted } from "../../lib/text.js";
import { selection } from "../../operations/analytics.js";
import { text } from "../../operations/schemas.js";
import { queryCount, sentences } from "../../operations/text/text.js";
import { command } from "../command.js";
import { report } from "../session.js";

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

export const commands = [
  command({
    usage: "stats --export <folder>",
    summary: "Write the logged searches as a set for `eval`",
    description: "Each search is labelled with the tools that were then called with success. No file is overwritten.",
    takesProfile: true,
    input: { folder: text("Write `queries.jsonl` and `tools.jsonl` there"), ...selection },
    output: "`{ folder, queries, tools }`, with the number of lines in each file.",
    async run({ folder, ...wanted }, invocation) {
      const refuse = (message: string) =>
        new GatewayError("request_invalid", message, { hint: "Name another folder." });
      const pathOf = (file: string) => invocation.path(join(folder, `${file}.jsonl`));
      // An earlier export is kept, since its labels may have been corrected by hand.
      const taken = EVAL_FILES.map(pathOf).find(existsSync);
      if (taken) throw refuse(`${taken} exists already.`);
      return report(invocation, async ({ gateway, caller }) => {
        const linesOf = (file: (typeof EVAL_FILES)[number]) => gateway.analytics.evalSet(caller, file, wanted);
        if ((await (await linesOf("queries"))[Symbol.asyncIterator]().next()).done) {
          throw new GatewayError("not_found", "No search whose text is kept was followed by a successful call.", {
            hint: 'Text is kept for "query_retention_days". Export once the gateway has been in use.',
          });
        }
        await mkdir(invocation.path(folder), { recursive: true }).catch((error: unknown) => {
          throw refuse(`${folder} can't be made: ${messageOf(error)}.`);
        });
        const queries = await writeLines(pathOf("queries"), await linesOf("queries"));
        const tools = await writeLines(pathOf("tools"), await linesOf("tools"));
        return {
          json: () => ({ folder, queries, tools }),
          lines: () =>
            sentences(
              `Wrote ${queryCount(queries)} and ${counted(tools, "tool")} to ${folder}.`,
              "The labels are what was called after each search, so they favour the ranking that produced them.",
            ),
        };
      });
    },
  }),
];
