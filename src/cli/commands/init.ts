import type { Config } from "../../config/config.js";
import { configPath, loadConfig } from "../../config/load.js";
import { cliFile } from "../../config/own-entry.js";
import { localCaller } from "../../domain/caller.js";
import { apply } from "../../features/init/apply.js";
import { realPath } from "../../features/init/files.js";
import { redactorFor } from "../../features/init/launch-line.js";
import { type Plan, planFor } from "../../features/init/plan.js";
import { prepare, type Setup, trialConfig } from "../../features/init/prepare.js";
import { isInPackageCache } from "../../features/init/programs.js";
import { keepOverrides } from "../../features/init/survey.js";
import type { Gateway } from "../../gateway.js";
import { openGateway } from "../../gateway.js";
import { GatewayError } from "../../lib/errors.js";
import { silentLog } from "../../lib/log.js";
import { mayNeedServer } from "../../policy/rules.js";
import { EXIT } from "../failure.js";
import type { GlobalOptions } from "../session.js";
import { currentRun, dataFolder, io } from "../surroundings.js";
import { askLine } from "../terminal/ask.js";
import { createMessages, type Messages } from "../terminal/messages.js";
import { printJson, printLines } from "../terminal/output.js";
import { warmUp } from "../warm-up.js";
import { checkedInFiles, type InitDocument, initDocument, type Measured } from "./init-document.js";
import { proposalLines, resultLines } from "./init-lines.js";
import { runUndo } from "./init-undo.js";
import { listCost } from "./sync.js";

interface Options extends GlobalOptions {
  yes?: boolean;
  dryRun?: boolean;
  undo?: boolean;
  client?: string[];
  projectFiles: boolean;
  trustProject?: boolean;
}

async function withGateway<Result>(
  given: { config: Config; dataDir: string; needsServer(name: string): boolean },
  messages: Messages,
  work: (gateway: Gateway) => Promise<Result>,
): Promise<Result> {
  const gateway = await (io().openGateway ?? openGateway)({
    ...given,
    log: silentLog,
    onProgress: messages.progress,
    oneShot: true,
  });
  try {
    return await work(gateway);
  } finally {
    await gateway.close();
  }
}

/** Tries each server as the gateway will run it, and has those that fail stay. */
async function tryServers(setup: Setup, messages: Messages): Promise<void> {
  const moving = setup.findings.filter(({ stays }) => !stays);
  if (moving.length === 0) return;
  const needsServer = (name: string) => moving.some(({ as }) => as === name);
  const trial = { config: await trialConfig(setup), dataDir: setup.dataDir, needsServer };
  const outcomes = await withGateway(trial, messages, (gateway) => gateway.sync());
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

async function measure({ configFile, dataDir }: Setup, { served }: Plan, messages: Messages): Promise<Measured> {
  const config = await loadConfig(configFile, io());
  const needsServer = (name: string) => served.some(({ profile }) => mayNeedServer(config, profile, name));
  return withGateway({ config, dataDir, needsServer }, messages, async (gateway) => {
    await gateway.catalog.waitForListings();
    const degraded = await warmUp(gateway);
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

async function consents({ yes, json }: Options, proposal: InitDocument): Promise<boolean> {
  if (isInPackageCache(cliFile())) {
    throw new GatewayError(
      "request_invalid",
      "Toolcaddy is running from a temporary cache, where clients would lose it.",
      {
        hint: "Install it with npm install --global, and run toolcaddy init from there.",
      },
    );
  }
  if (!json) printLines([...proposalLines(proposal), ""]);
  if (yes) return true;
  if (!io().stdin.isTTY) {
    throw new GatewayError("request_invalid", "There is no terminal to ask at, so nothing was launched or changed.", {
      hint: "Add --yes to go ahead, or --dry-run only to see the change.",
    });
  }
  if (json) io().stderr.write(`${proposalLines(proposal).join("\n")}\n\n`);
  return /^\s*y(es)?\s*$/i.test(await askLine("Go ahead? [y/N] "));
}

export async function run(options: Options): Promise<void> {
  const launch = { configFile: configPath(options.config, io()), dataDir: dataFolder(options.dataDir) };
  if (options.undo) return runUndo(launch, options);
  const folder = options.projectFiles ? realPath(io().cwd) : undefined;
  const setup = await prepare(launch, { folder, trustProject: options.trustProject }, options.client);
  const print = (document: InitDocument, lines = resultLines(document)) =>
    options.json ? printJson(document) : printLines(lines);

  const hoped = planFor(setup);
  const checkedIn = await checkedInFiles(setup, hoped);
  const proposal = initDocument("dry_run", setup, hoped, checkedIn);
  if (hoped.edits.length === 0) return print({ ...proposal, outcome: "unchanged" });
  if (options.dryRun)
    return print(proposal, [...proposalLines(proposal), "", "This was a dry run: nothing was launched or written."]);
  if (!(await consents(options, proposal))) {
    currentRun().exitCode = EXIT.failed;
    return print({ ...proposal, outcome: "declined" }, ["Nothing was changed."]);
  }

  const messages = createMessages({ oneShot: true });
  await tryServers(setup, messages);
  const plan = planFor(setup);
  await apply(setup, plan);
  const measured = plan.edits.length > 0 && plan.served.length > 0 ? await measure(setup, plan, messages) : undefined;
  messages.end();
  const result = initDocument(plan.edits.length > 0 ? "changed" : "unchanged", setup, plan, checkedIn, measured);
  // The proposal has said the rest. It lists the same servers, in the same order.
  const tried = result.servers.filter((_, at) => proposal.servers[at]?.moved);
  print(result, resultLines({ ...result, servers: tried, warnings: [] }));
}
