/** `toolcaddy init`: it proposes a change to the clients' files, asks, tries each server, and then makes the change. */
import { z } from "zod";
import { cliFile } from "../../config/entries.js";
import { configPath, loadConfig } from "../../config/load.js";
import { localCaller } from "../../domain/caller.js";
import { apply } from "../../features/init/apply.js";
import { CLIENT_IDS } from "../../features/init/clients/client.js";
import { realPath } from "../../features/init/files.js";
import { backupFolder } from "../../features/init/journal.js";
import { redactorFor } from "../../features/init/launch-line.js";
import { type Plan, planFor } from "../../features/init/plan.js";
import { prepare, type Setup, trialConfig } from "../../features/init/prepare.js";
import { isInPackageCache } from "../../features/init/programs.js";
import { keepOverrides } from "../../features/init/survey.js";
import { undo } from "../../features/init/undo.js";
import { GatewayError } from "../../lib/errors.js";
import { silentLog } from "../../lib/log.js";
import { flag } from "../../operations/schemas.js";
import { listCost, warmUp } from "../../operations/status.js";
import type { Line } from "../../operations/text/text.js";
import { mayNeedServer } from "../../policy/rules.js";
import { command } from "../command.js";
import type { Invocation } from "../invocation.js";
import { withGateway } from "../session.js";
import { askLine, createMessages, type Messages } from "../terminal.js";
import { checkedInFiles, type InitDocument, initDocument, type Measured } from "./init-document.js";
import { proposalLines, resultLines, undoLines } from "./init-lines.js";

const quietOneShot = (messages: Messages) => ({ log: silentLog, onProgress: messages.progress, oneShot: true });

const gatewayPaths = ({ options, io, dataDir }: Invocation) => ({
  configFile: configPath(options.config, io),
  dataDir,
});

/** Tries each server as the gateway will run it, and leaves those that fail in their clients. */
async function tryServers(setup: Setup, { io }: Invocation, messages: Messages): Promise<void> {
  const moving = setup.findings.filter(({ stays }) => !stays);
  if (moving.length === 0) return;
  const needsServer = (name: string) => moving.some(({ as }) => as === name);
  const trial = { config: await trialConfig(setup), dataDir: setup.dataDir, needsServer, ...quietOneShot(messages) };
  const outcomes = await withGateway(io, trial, (gateway) => gateway.sync());
  for (const finding of moving) {
    const { state, reason = "It did not connect." } =
      outcomes.find(({ server }) => server.name === finding.as)?.server ?? {};
    if (state === "ready") continue;
    const login = finding.entry.url !== undefined && /toolcaddy login .*/.exec(reason)?.[0];
    finding.needsLogin = Boolean(login);
    // The line number is of a config that is not written.
    const cause = redactorFor(finding.entry)(reason.replace(/ \([^()]*, line \d+\)$/, ""));
    finding.stays = login ? `it needs a login. Run toolcaddy init again after: ${login}` : cause;
  }
  keepOverrides(setup.findings);
}

async function measure(
  { configFile, dataDir, findings }: Setup,
  { served }: Plan,
  { io }: Invocation,
  messages: Messages,
) {
  const config = await loadConfig(configFile, io);
  const needsServer = (name: string) =>
    findings.some(({ as, stays }) => as === name && !stays) ||
    served.some(({ profile }) => mayNeedServer(config, profile, name));
  return withGateway<Measured>(io, { config, dataDir, needsServer, ...quietOneShot(messages) }, async (gateway) => {
    await gateway.servers.listed();
    const degraded = served.length > 0 ? await warmUp(gateway) : undefined;
    const costs: Measured["costs"] = [];
    for (const place of served) {
      const caller = localCaller(config, "stdio", place.profile);
      costs.push({ place, tools: gateway.catalog.view(caller).tools.length, ...(await listCost(gateway, caller)) });
    }
    const held = gateway.catalog
      .inventory()
      .filter(({ status, server }) => status === "quarantined" && needsServer(server));
    return { costs, degraded, held: held.map(({ id }) => id), exposure: config.toolExposureMode };
  });
}

async function consents(invocation: Invocation, proposal: InitDocument, yes = false): Promise<boolean> {
  const { io, options } = invocation;
  if (isInPackageCache(cliFile())) {
    const hint = "Install it with npm install --global, and run toolcaddy init from there.";
    throw new GatewayError(
      "request_invalid",
      "Toolcaddy is running from a temporary cache, where clients would lose it.",
      { hint },
    );
  }
  const lines = [...proposalLines(proposal), ""];
  if (!options.json) invocation.print(lines);
  if (yes) return true;
  if (!io.stdin.isTTY) {
    throw new GatewayError("request_invalid", "There is no terminal to ask at, so nothing was launched or changed.", {
      hint: "Add --yes to go ahead, or --dry-run only to see the change.",
    });
  }
  if (options.json) invocation.print(lines, io.stderr);
  return /^\s*y(es)?\s*$/i.test(await askLine(io, "Go ahead? [y/N] "));
}

const flags = { yes: "-y, --yes" };

export const commands = [
  command({
    usage: "init",
    summary: "Move your MCP clients' servers behind Toolcaddy, and point the clients at it",
    description:
      "Secrets are masked in all that it prints. A server that stays is no failure. Answering no exits with 1.",
    input: {
      yes: flag("Don't ask. Without it and without a terminal, `init` shows the change and exits with 2"),
      dry_run: flag("Show the change, and write and launch nothing. Every server is shown as if it connects"),
      client: z.array(z.enum(CLIENT_IDS)).optional().describe("Only these clients"),
      mode: z
        .enum(["named", "search"])
        .optional()
        .describe(
          "`named` keeps each server's name and entry, and changes only its command. `search` puts servers behind `find_tools`. The default is `named` in Claude Code and Codex, and for a server that a rule names",
        ),
      project_files: z.boolean().default(true).describe("Leave this folder's own files, such as `.mcp.json`, alone"),
      trust_project: flag("Also launch this folder's servers that you have not approved in their client"),
    },
    flags,
    output: `\`{ outcome, config_file, backup_folder?, servers, files, profiles, recommended_mode?, quarantined?, search_degraded?, warnings }\`.

- \`outcome\` is \`changed\`, \`unchanged\`, \`dry_run\` or \`declined\`.
- A server is \`{ client, project?, profile, file, name, moved }\`, with \`as\`, \`mode\` and \`launch\`, or a \`reason\`.
- A file is \`{ file, changes: [{ action, key, launch?, value? }] }\`.
- A profile is \`{ client, project?, profile, tool_count?, tokens?: { direct, gateway, saved } }\`. A client that defers tools itself has no \`tokens\`.`,
    async run({ yes, dry_run, client, mode, project_files, trust_project }, invocation) {
      const folder = project_files ? realPath(invocation.io.cwd) : undefined;
      const setup = await prepare(gatewayPaths(invocation), { folder, trustProject: trust_project, mode }, client);
      const finish = (document: InitDocument, lines: Line[] = resultLines(document)) =>
        invocation.report({ json: () => document, lines: () => lines, failed: document.outcome === "declined" });

      const proposed = planFor(setup);
      const checkedIn = await checkedInFiles(setup, proposed);
      const proposal = initDocument("dry_run", setup, proposed, checkedIn);
      if (proposed.edits.length === 0) return finish({ ...proposal, outcome: "unchanged" });
      if (dry_run)
        return finish(proposal, [
          ...proposalLines(proposal),
          "",
          "This was a dry run: nothing was launched or written.",
        ]);
      if (!(await consents(invocation, proposal, yes)))
        return finish({ ...proposal, outcome: "declined" }, ["Nothing was changed."]);

      const messages = createMessages(invocation, { oneShot: true });
      await tryServers(setup, invocation, messages);
      // A command that was stopped during the trial has already answered, and must change nothing.
      invocation.signal.throwIfAborted();
      const plan = planFor(setup);
      await apply(setup, plan);
      const changed = plan.edits.length > 0;
      const measured = changed ? await measure(setup, plan, invocation, messages) : undefined;
      messages.end();
      const result = initDocument(changed ? "changed" : "unchanged", setup, plan, checkedIn, measured);
      // The text names only the servers that were tried. The proposal, which has the same order, has explained the rest.
      const tried = result.servers.filter((_, at) => proposal.servers[at]?.moved);
      return finish(result, resultLines({ ...result, servers: tried, warnings: [] }));
    },
  }),

  command({
    usage: "init --undo",
    summary: "Put every client's servers back",
    description:
      "It doesn't ask. Give it the same `--config` and `--data-dir` as `init` had. If a file fails, the status is 1, and it can be run again.",
    input: { yes: flag("Changes nothing here"), dry_run: flag("Show what would be restored, and write nothing") },
    flags,
    output:
      "`{ dry_run, backup_folder, files: [{ file, outcome, reason? }] }`, where `outcome` is `restored`, `merged`, `removed`, `missing` or `failed`.",
    async run({ dry_run = false }, invocation) {
      const paths = gatewayPaths(invocation);
      const document = { dry_run, files: await undo(paths, dry_run), backup_folder: backupFolder(paths) };
      return invocation.report({
        json: () => document,
        lines: () => undoLines(document, paths.configFile),
        failed: document.files.some(({ outcome }) => outcome === "failed"),
      });
    },
  }),
];
