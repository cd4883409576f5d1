import { type Command, Option } from "commander";
import { AUDIT_KINDS } from "../../domain/event.js";
import { lazily } from "../lazily.js";
import { integerIn, listOf, nonEmpty, repeated } from "../option-values.js";

export function defineAuditLog(program: Command): void {
  program
    .command("log")
    .description("read or export the audit log")
    .option("--since <time>", "from a date, a time, or an age such as 2h or 7d", nonEmpty)
    .option("--until <time>", "before a date, a time, or an age", nonEmpty)
    .option("--kind <kinds>", `only these: ${AUDIT_KINDS.join(", ")}`, listOf(AUDIT_KINDS))
    .option("--principal <name>", "only this caller's; repeat it for more", repeated)
    .option("--tenant <name>", "only this tenant's", repeated)
    .option("--server <name>", "only this server's", repeated)
    .option("--tool <tool-ids>", "only these tools'", listOf())
    .option("--outcome <outcomes>", "only these, such as ok or tool_denied", listOf())
    .option("--limit <n>", "the most to show", integerIn(1, 1000), 50)
    .option("--cursor <cursor>", "go on from an earlier page", nonEmpty)
    .addOption(
      new Option("--export <format>", "write all that matches to stdout, oldest first")
        .choices(["jsonl", "csv"])
        .conflicts(["limit", "cursor"]),
    )
    .action(lazily(() => import("../commands/log.js")));
}
