/** The command reference, from the commands' own declarations. */
import type { CommandForm, Usage } from "../../src/cli/command.js";
import { loadUsages } from "../../src/cli/program.js";
import { download } from "../../src/operations/operation.js";
import { code, table } from "./markdown.js";
import { link, replyTables } from "./rest.js";

const INTRODUCTION = `# Commands

These options go before or after any command's name.

${table(
  ["Option", "Variable", "Meaning"],
  [
    [
      "`--config <file>`",
      "`TOOLCADDY_CONFIG`",
      "The config, or any client's `mcpServers` file. With neither, and no file at the default path, a command says so and runs with no servers",
    ],
    [
      "`--data-dir <dir>`",
      "`TOOLCADDY_DATA_DIR`",
      "The folder for the catalog, the activity record and the admin token",
    ],
    ["`--json`", "", "Print one JSON document. `serve` has no report to print"],
    ["`--help`, `--version`", "", "Print the usage, or the version"],
  ],
)}

A \`<list>\` takes values between commas, or its option again. Commands work on the store, so no gateway need be running;
give them the same \`--config\` and \`--data-dir\` as the gateway, and it follows what they change.

Reports go to stdout. Warnings, progress and errors go to stderr. Progress is a bar on a terminal, and otherwise a plain
line every five seconds at most. Colour is used only on a terminal, and \`NO_COLOR\` turns it off.

Tables fit the terminal, or \`COLUMNS\` in a pipe, by cutting descriptions. Ids and reasons are never cut. Text from a
server loses its escape sequences and control characters. \`--json\` keeps it exact, along with every digit of a number.

With \`--json\`, an error is also a document on stdout, \`{ "error": { "code", "message", "hint", "details" } }\`, with one of
the [error codes](errors.md). However a command ends, it first stops the servers that it launched.

${table(
  ["Exit status", "Meaning"],
  [
    ["0", "Done. A search that finds nothing, and a `serve` that is told to stop, also count"],
    ["1", "Failed: a call was refused, a tool returned an error, or a server could not be synced"],
    ["2", "Bad usage or config, including an address that `serve --http` can't listen on"],
    [
      "128 + the signal",
      "A command other than `serve` was stopped by SIGINT, SIGTERM or SIGHUP, or a second signal cut short a drain",
    ],
  ],
)}`;

function jsonForm({ output, route, http }: CommandForm): string {
  if (!output || output === download) return "";
  if (typeof output === "string") return `JSON: ${output}`;
  if (!route || http?.statuses?.includes(204)) return `JSON:\n\n${replyTables(output)}`;
  return `JSON: the reply of ${link(route.replace(" ", " /api/v1"), "rest.md")}.`;
}

function commandSection({ form, text, args, options }: Usage): string[] {
  const aliases = [form.usage].flat().slice(1);
  const rows = [...args, ...options]
    .filter(({ description }) => description !== form.summary)
    .map(({ name, description }) => [code(name), description]);
  return [
    `## ${code(text)}`,
    [`${form.summary}.`, form.description, ...aliases.map((alias) => `${code(alias)} is the same.`)]
      .filter(Boolean)
      .join(" "),
    rows.length > 0 ? table(["Argument or option", "Meaning"], rows) : "",
    jsonForm(form),
  ];
}

export default async function commandReference(): Promise<string> {
  const usages = (await loadUsages()).filter(({ form, text }) => [form.usage].flat()[0] === text);
  const contents = table(
    ["Command", "Does"],
    usages.map(({ text, form }) => [link(text), form.summary]),
  );
  return [INTRODUCTION, contents, ...usages.flatMap(commandSection)].filter(Boolean).join("\n\n");
}
