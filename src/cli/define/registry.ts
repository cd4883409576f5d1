import { type Command, Option } from "commander";
import { SAFETY_CLASSES } from "../../domain/safety-class.js";
import { EXPORT_SHAPES } from "../../domain/tool-shapes.js";
import { FILE_FORMATS } from "../../features/registry/formats/file-format.js";
import { lazily } from "../lazily.js";
import { integerIn, listOf, nonEmpty, repeated } from "../option-values.js";

const STATUSES = ["active", "inactive", "quarantined", "invalid"];
const versionNumber = integerIn(1, 2 ** 31 - 1);

const read = () => import("../commands/registry-read.js");
const edit = () => import("../commands/registry-edit.js");
const files = () => import("../commands/registry-files.js");
const versions = () => import("../commands/registry-versions.js");

const withFilters = (command: Command) =>
  command
    .option("--server <name>", "only this server's; repeat it for more", repeated)
    .option("--domain <name>", "only those in this domain", nonEmpty)
    .option("--tag <tags>", "only those with any of these tags", listOf())
    .option("--capability <pairs>", "only those with any of these, such as create:issue", listOf())
    .option("--safety <classes>", `only these classes: ${SAFETY_CLASSES.join(", ")}`, listOf(SAFETY_CLASSES))
    .option("--status <statuses>", `only these: ${STATUSES.join(", ")}`, listOf(STATUSES))
    .option("--owner <name>", "only this owner's", repeated)
    .option("--environment <names>", "only those in these environments", listOf())
    .option("--sensitivity <labels>", "only those with these labels", listOf())
    .option("--text <words>", "only those whose id or description has all these words", nonEmpty)
    .option("--origin <origins>", "registered (the default), synced, or both", listOf(["registered", "synced"]));

const withFields = (command: Command) =>
  command
    .option("--file <file>", "take its fields from this JSON or YAML file, or - for stdin", nonEmpty)
    .option("--set <key=value>", "set a field, or clear it with key=; repeat it for more", repeated);

const ifVersion = () =>
  new Option("--if-version <n>", "refuse if the tool is no longer at this version").argParser(versionNumber);
const format = (fallback: string) => new Option("--format <format>", `(default: ${fallback})`).choices(FILE_FORMATS);

export function defineRegistry(program: Command): void {
  const registry = program.command("registry").description("register tools, move them in bulk, and see their history");
  const onTool = (name: string, description: string) =>
    registry.command(name).description(description).argument("<tool-id>", "the tool", nonEmpty);

  withFields(registry.command("add"))
    .description("register a tool")
    .argument("<server>", "its server, which its first tool makes", nonEmpty)
    .argument("<name>", "its name", nonEmpty)
    .argument("[description]", "what it does")
    .action(lazily(async () => ({ run: (await edit()).add })));
  withFilters(registry.command("list"))
    .description("list the registered tools, with their status and version")
    .action(lazily(async () => ({ run: (await read()).list })));
  onTool("show", "print what is stored of a tool, as a file that update takes")
    .option("--at <version>", "as it was in this version", versionNumber)
    .action(lazily(async () => ({ run: (await read()).show })));
  withFields(onTool("update", "change a registered tool, or set overrides on a synced one"))
    .addOption(ifVersion())
    .action(lazily(async () => ({ run: (await edit()).update })));
  onTool("remove", "deactivate a tool, keeping its history")
    .addOption(ifVersion())
    .action(lazily(async () => ({ run: (await edit()).remove })));

  registry
    .command("import")
    .description("register all of a file's tools, or none: in Toolcaddy's, MCP's, OpenAI's or Anthropic's shape")
    .argument("<file>", "JSON, JSON Lines or YAML; - for stdin", nonEmpty)
    .option("--server <name>", "for the tools that name none", nonEmpty)
    .option("--replace", "replace the tools that exist")
    .addOption(format("by the file's name, else its text"))
    .action(lazily(async () => ({ run: (await files()).importFile })));
  withFilters(registry.command("export"))
    .description("write the registered tools as a file that import takes")
    .argument("[file]", "where to write (default: stdout)", nonEmpty)
    .addOption(format("by the file's name, else json"))
    .addOption(new Option("--shape <shape>", "how each tool is written").choices(EXPORT_SHAPES).default("toolcaddy"))
    .action(lazily(async () => ({ run: (await files()).exportFile })));

  onTool("history", "list a tool's versions, newest first, with what each changed")
    .option("--limit <n>", "the most to show", integerIn(1, 100), 20)
    .option("--cursor <cursor>", "go on from an earlier page", versionNumber)
    .action(lazily(async () => ({ run: (await versions()).history })));
  onTool("diff", "compare two versions of a tool")
    .argument("[from]", "a version (default: the one before the latest)", versionNumber)
    .argument("[to]", "another (default: the latest)", versionNumber)
    .option("--check", "exit with 1 if a change is breaking")
    .action(lazily(async () => ({ run: (await versions()).diff })));
  onTool("rollback", "make a new version with an earlier one's content")
    .argument("<version>", "the version to go back to", versionNumber)
    .addOption(ifVersion())
    .action(lazily(async () => ({ run: (await edit()).rollback })));
}
