import { constants } from "node:os";
import { Command, CommanderError } from "commander";
import { SAFETY_CLASSES } from "../domain/safety-class.js";
import { GatewayError } from "../lib/errors.js";
import { VERSION } from "../lib/version.js";
import { defineApprove } from "./define/approve.js";
import { defineAudit } from "./define/audit.js";
import { defineAuditLog } from "./define/audit-log.js";
import { defineCall } from "./define/call.js";
import { defineDashboard } from "./define/dashboard.js";
import { defineDoctor } from "./define/doctor.js";
import { defineEval } from "./define/eval.js";
import { defineInit } from "./define/init.js";
import { defineLearning } from "./define/learning.js";
import { defineLogin } from "./define/login.js";
import { defineOperation } from "./define/operation.js";
import { defineQuarantine } from "./define/quarantine.js";
import { defineRegistry } from "./define/registry.js";
import { defineReports } from "./define/reports.js";
import { defineStats } from "./define/stats.js";
import { defineStore } from "./define/store.js";
import { defineTags } from "./define/tags.js";
import { defineToken } from "./define/token.js";
import { EXIT, exitStatusAfter, reportFailure } from "./failure.js";
import { lazily } from "./lazily.js";
import { fraction, integerIn, listOf, nonEmpty } from "./option-values.js";
import { ProfileOption } from "./profile-option.js";
import { refuseUnknownSubcommands } from "./subcommands.js";
import { io, type Run, runs, type Surroundings } from "./surroundings.js";

const EXAMPLES = `
Examples:
  toolcaddy init
  toolcaddy sync --config mcp.json
  toolcaddy find "read a file" --config mcp.json
  toolcaddy call files__read_text_file '{"path": "notes.md"}' --config mcp.json`;

const PROFILED_COMMANDS = ["serve", "find", "call", "tools", "stats"];

export function buildProgram(): Command {
  const program = new Command("toolcaddy")
    .description("One MCP endpoint in front of all your tools, which gives a model only the few that it needs.")
    .version(VERSION)
    .option("--config <file>", "the config, or any client's mcpServers file (or TOOLCADDY_CONFIG)", nonEmpty)
    .option("--data-dir <dir>", "where the catalog is kept (or TOOLCADDY_DATA_DIR)", nonEmpty)
    .option("--json", "print one JSON document")
    .addHelpText("after", EXAMPLES)
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({
      outputError() {},
      writeOut: (text) => io().stdout.write(text),
      writeErr: (text) => io().stderr.write(text),
    })
    .exitOverride();

  defineInit(program);

  program
    .command("serve")
    .description("serve MCP on stdio, or MCP and REST over HTTP")
    .option("--http", "serve over HTTP")
    .option("--host <host>", "the address to listen on (default: 127.0.0.1)", nonEmpty)
    .option("--port <port>", "the port to listen on; 0 takes any free one (default: 7411)", integerIn(0, 65535))
    .action(lazily(() => import("./commands/serve.js")));

  program
    .command("sync")
    .description("list every server's tools, and index what is new")
    .action(lazily(() => import("./commands/sync.js")));

  program
    .command("find")
    .description("find the tools for a need")
    .argument("<query...>", 'the need in plain words, with ";" between steps')
    .option("--limit <n>", "the most tools to show", integerIn(1, 1_000_000), 10)
    .option("--context <text>", "background, which counts for less than the query")
    .option("--domain <name>", "only tools in this domain")
    .option("--tag <tags>", "only tools with any of these tags", listOf())
    .option("--prefer-tag <tags>", "rank tools with any of these tags higher", listOf())
    .option("--capability <pairs>", "only tools with any of these, such as create:issue", listOf())
    .option("--scope <scopes>", "only tools that need no scope but these", listOf())
    .option("--safety <classes>", `only these classes: ${SAFETY_CLASSES.join(", ")}`, listOf(SAFETY_CLASSES))
    .option("--owner <names>", "only tools with one of these owners", listOf())
    .option("--environment <names>", "only tools in one of these environments", listOf())
    .option("--sensitivity <labels>", "only tools with one of these labels", listOf())
    .option("--min-score <score>", "only tools that score at least this, from 0 to 1", fraction)
    .option("--explain", "show what each signal added to each tool")
    .action(lazily(() => import("./commands/find.js")));

  defineCall(program);

  program
    .command("tools")
    .description("list the tools, or show one with its schema")
    .argument("[tool-id]", "the tool to show")
    .option("--all", "also list the tools that can't be used, and why")
    .action(lazily(() => import("./commands/tools.js")));

  program
    .command("status")
    .description("show the servers and the index, without launching anything")
    .action(lazily(() => import("./commands/status.js")));

  program
    .command("enrich")
    .description("have the configured chat model write users' questions for each tool, which search then reads")
    .option("--server <names>", "only these servers", listOf())
    .option("--again", "also for tools that have questions already")
    .action(lazily(() => import("./commands/enrich.js")));

  defineDoctor(program);
  defineDashboard(program);
  defineOperation(program);
  defineTags(program);
  defineRegistry(program);
  defineEval(program);
  defineAudit(program);
  defineLearning(program);
  defineApprove(program);
  defineQuarantine(program);
  defineReports(program);
  defineToken(program);
  defineLogin(program);
  defineAuditLog(program);
  defineStats(program);
  defineStore(program);

  for (const command of program.commands) {
    if (PROFILED_COMMANDS.includes(command.name())) command.addOption(new ProfileOption());
    refuseUnknownSubcommands(command);
  }
  return program;
}

/** Runs `toolcaddy` with these arguments, and resolves to its exit status. It never rejects. */
export function runCommand(argv: string[], surroundings: Surroundings): Promise<number> {
  const { signal } = surroundings;
  const stopped = new Promise<NodeJS.Signals>((settle) => {
    signal?.addEventListener("abort", () =>
      settle(Object.hasOwn(constants.signals, signal.reason) ? signal.reason : "SIGINT"),
    );
  });
  const run: Run = { io: surroundings, stopped };
  return runs.run(run, async () => {
    const program = buildProgram();
    try {
      const running = program.parseAsync(argv, { from: "user" }).then(() => undefined);
      const name = await Promise.race([running, stopped.then((name) => (run.handlesStop ? running : name))]);
      if (!name) return run.exitCode ?? EXIT.done;
      reportFailure(new GatewayError("cancelled", `Stopped by ${name}.`), program.opts().json === true);
      return exitStatusAfter(name);
    } catch (error) {
      const showedHelp = error instanceof CommanderError && (error.exitCode === 0 || error.code === "commander.help");
      if (showedHelp) return error.exitCode === 0 ? EXIT.done : EXIT.usage;
      return reportFailure(error, program.opts().json === true);
    }
  });
}
