import { type Command, Option } from "commander";
import { CLIENT_IDS } from "../../features/init/clients/client.js";
import { lazily } from "../lazily.js";
import { listOf } from "../option-values.js";

export function defineInit(program: Command): void {
  program
    .command("init")
    .description("move your MCP clients' servers behind Toolcaddy, and point the clients at it")
    .option("-y, --yes", "don't ask")
    .option("--dry-run", "show the change, and write and launch nothing")
    .option("--client <names>", `only these clients: ${CLIENT_IDS.join(", ")}`, listOf(CLIENT_IDS))
    .option("--no-project-files", "leave this folder's own files, such as .mcp.json, alone")
    .option("--trust-project", "also launch this folder's servers that you have not approved in their client")
    .addOption(new Option("--undo", "put every client's servers back").conflicts(["client", "projectFiles"]))
    .action(lazily(() => import("../commands/init.js")));
}
