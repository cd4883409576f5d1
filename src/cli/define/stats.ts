import { type Command, Option } from "commander";
import { SORT_KEYS } from "../../domain/analytics/counts.js";
import { INTERVALS } from "../../domain/analytics/periods.js";
import { MAX_REPORT_ROWS } from "../../features/analytics/api.js";
import { lazily } from "../lazily.js";
import { integerIn, nonEmpty } from "../option-values.js";

export const GROUPINGS = ["tool", "server", "caller", ...INTERVALS] as const;

export function defineStats(program: Command): void {
  program
    .command("stats")
    .description("show calls, latency, tokens saved and how well search did")
    .option("--since <time>", "from a date, a time, or an age such as 24h (default: 7d; for an export, all)", nonEmpty)
    .option("--until <time>", "before a date, a time, or an age", nonEmpty)
    .addOption(new Option("--by <what>", "what the table has a row for").choices(GROUPINGS).default("tool"))
    .option("--tool <tool-id>", "only this tool", nonEmpty)
    .option("--server <name>", "only this server", nonEmpty)
    .option("--caller <principal>", "only this caller", nonEmpty)
    .option("--tenant <name>", "that caller's tenant", nonEmpty)
    .addOption(new Option("--sort <key>", "what to rank by (default: calls)").choices(SORT_KEYS))
    .option("--limit <n>", "the most in each list", integerIn(1, MAX_REPORT_ROWS), 10)
    .option("--offset <n>", "how many to skip", integerIn(0, 1_000_000))
    .addOption(
      new Option("--export <folder>", "write the logged searches there, as a set for eval")
        .argParser(nonEmpty)
        .conflicts(["by", "tool", "server", "sort", "limit", "offset"]),
    )
    .action(lazily(() => import("../commands/stats.js")));
}
