/** The command line, as a function of its arguments and surroundings. */
import { Command, CommanderError, InvalidArgumentError } from "commander";
import { cacheDir } from "../config/location.js";
import { GatewayError } from "../lib/errors.js";
import { VERSION } from "../lib/version.js";
import { launchModelEarly, stopEarlyModel } from "../models/local/model-process.js";
import { OPERATION_MODULES } from "../operations/modules.js";
import { type CommandForm, defineCommand, readUsages, type Usage } from "./command.js";
import { EXIT, Invocation, type Surroundings } from "./invocation.js";

/** The commands that are no operation, by their first word. */
const COMMAND_MODULES: Record<string, () => Promise<{ commands: CommandForm[] }>> = {
  init: () => import("./commands/init.js"),
  serve: () => import("./commands/serve.js"),
  call: () => import("./commands/call.js"),
  run: () => import("./commands/run.js"),
  doctor: () => import("./commands/doctor.js"),
  dashboard: () => import("./commands/dashboard.js"),
  daemon: () => import("./commands/daemon.js"),
  server: () => import("./commands/server.js"),
  registry: () => import("./commands/registry-export.js"),
  login: () => import("./commands/login.js"),
  stats: () => import("./commands/stats-export.js"),
  eval: () => import("./commands/eval.js"),
  audit: () => import("./commands/audit.js"),
  store: () => import("./commands/store.js"),
};

/** The order of the list of commands. One that does several things has a summary here; any other has its first form's. */
const COMMAND_LIST: Record<string, string | null> = {
  init: null,
  serve: null,
  sync: null,
  find: null,
  provision: null,
  call: null,
  run: null,
  tools: "List the tools, or show one with its schema",
  status: null,
  doctor: null,
  dashboard: null,
  daemon: "Show or stop the process that all windows share",
  server: "List, find, add, register, switch, restart or watch servers",
  activity: "List recent calls and refusals, or show why one failed",
  registry: "Register tools, move them in bulk, and see their history",
  tags: "List, rename, move and delete tags",
  policy: "Say which rule decides a call",
  approve: "List the calls that wait for approval, or approve or deny one",
  quarantine: "List the tools that are held for review, or review, release or hold one",
  token: "List, create and revoke API tokens",
  login: "Log in to a server with OAuth, or list the accounts",
  logout: null,
  log: "Read or export the audit log",
  stats: null,
  key: "Rotate the encryption key",
  store: "Back up or restore the store, or move it to PostgreSQL",
};

const EXAMPLES = `
Examples:
  toolcaddy init
  toolcaddy sync --config mcp.json
  toolcaddy find "read a file" --config mcp.json
  toolcaddy call files__read_text_file '{"path": "notes.md"}' --config mcp.json`;

/** Commands that the list leaves out come last. A command's bare form comes before its others. */
function listPosition({ words, text }: Usage): number {
  const [word = ""] = words.split(" ");
  const listed = Object.keys(COMMAND_LIST);
  return listed.includes(word) ? 2 * listed.indexOf(word) + Number(text !== word) : 2 * listed.length;
}

/** Loads the usages that start with a word, which keeps a command quick to start. For an unknown word it loads all. */
export async function loadUsages(word = ""): Promise<Usage[]> {
  const own = Object.entries(COMMAND_MODULES).filter(([name]) => name === word);
  const shared = OPERATION_MODULES.filter(({ commands }) => commands.includes(word));
  const known = own.length + shared.length > 0;
  const forms: CommandForm[] = [];
  for (const [, load] of known ? own : Object.entries(COMMAND_MODULES)) forms.push(...(await load()).commands);
  for (const { load } of known ? shared : OPERATION_MODULES) {
    const { operationCommands } = await import("./operation-commands.js");
    forms.push(...operationCommands((await load()).operations));
  }
  return forms.flatMap(readUsages).sort((a, b) => listPosition(a) - listPosition(b));
}

function nonEmptyPath(text: string): string {
  if (text.trim()) return text;
  throw new InvalidArgumentError("Expected a value.");
}

function createProgram({ stdout, stderr }: Surroundings): Command {
  return new Command("toolcaddy")
    .description("One MCP endpoint in front of all your tools, which gives a model only the few that it needs.")
    .version(VERSION)
    .option("--config <file>", "The config, or any client's mcpServers file (or TOOLCADDY_CONFIG)", nonEmptyPath)
    .option("--data-dir <dir>", "Where the catalog is kept (or TOOLCADDY_DATA_DIR)", nonEmptyPath)
    .option("--json", "Print one JSON document")
    .option("--no-daemon", "Run in this process, and not in the one that windows share")
    .addHelpText("after", EXAMPLES)
    .configureHelp({ showGlobalOptions: true, helpWidth: stdout.columns })
    .configureOutput({
      writeOut: (text) => stdout.write(text),
      writeErr: (text) => stderr.write(text),
      outputError() {},
    })
    .exitOverride();
}

function addCommands(program: Command, usages: Usage[], invocation: Invocation, finish: (status: number) => void) {
  const child = (parent: Command, word: string) =>
    parent.commands.find((one) => one.name() === word) ?? parent.command(word);
  for (const words of new Set(usages.map((usage) => usage.words))) {
    const own = usages.filter((usage) => usage.words === words);
    const command = words.split(" ").reduce(child, program);
    defineCommand(command.summary(own[0]?.form.summary ?? ""), own, invocation, finish);
  }
  for (const group of program.commands) group.summary(COMMAND_LIST[group.name()] ?? group.summary());
}

function exitStatusOnError(error: unknown, invocation: Invocation): number {
  if (!(error instanceof CommanderError)) return invocation.fail(error);
  if (error.exitCode === 0) return EXIT.done;
  if (error.code === "commander.help") return EXIT.usage;
  const cause = error.message.replace(/^error: (.)/, (_, first: string) => first.toUpperCase());
  return invocation.fail(new GatewayError("request_invalid", cause, { hint: "Add --help to see the usage." }));
}

/** Runs `toolcaddy` with these arguments, and resolves to its exit status. It never rejects. */
export async function runCommand(argv: string[], surroundings: Surroundings): Promise<number> {
  const invocation = new Invocation(surroundings);
  const program = createProgram(surroundings);
  invocation.options = program.opts();
  let status: number = EXIT.done;
  async function run(): Promise<undefined> {
    const [word] = program.parseOptions(argv).operands;
    // The model loads in its own process while this one loads the gateway.
    if ((word === "find" || word === "audit") && surroundings.ownProcess) launchModelEarly(cacheDir(surroundings));
    addCommands(program, await loadUsages(word), invocation, (given) => {
      status = given;
    });
    await program.parseAsync(argv, { from: "user" });
  }
  try {
    const running = run();
    // A command with nothing to close is left where it is when it is told to stop.
    const signal = await Promise.race([
      running,
      invocation.stopped.then((name) => (invocation.handlesStop ? running : name)),
    ]);
    return signal ? invocation.failAsStopped(signal) : status;
  } catch (error) {
    return exitStatusOnError(error, invocation);
  } finally {
    if (surroundings.ownProcess) stopEarlyModel();
  }
}
