import { ownerCaller } from "../../domain/caller.js";
import {
  buildEvaluationTools,
  type EvaluationTools,
  type JudgedQuery,
  readQueries,
  readTools,
  searchableTools,
  toolAliases,
} from "../../features/evaluation/data-set.js";
import { evaluate } from "../../features/evaluation/evaluate.js";
import { hasNeed } from "../../features/evaluation/metrics.js";
import type { OfflineSearch } from "../../features/evaluation/offline-search.js";
import { GatewayError } from "../../lib/errors.js";
import { DEFAULT_LIMIT } from "../../mcp/tools/find-tools.js";
import { warnOfFailures } from "../servers.js";
import { type GlobalOptions, type Report, report } from "../session.js";
import type { Messages } from "../terminal/messages.js";
import { evaluationDocument } from "./eval-document.js";
import { evaluationLines } from "./eval-lines.js";

interface EvalOptions extends GlobalOptions {
  queries: string;
  tools?: string[];
  k: number;
  min?: number;
  quick?: boolean;
}

interface Trial {
  workbench: OfflineSearch;
  candidates: EvaluationTools;
  queries: JudgedQuery[];
  log: Messages;
  signal?: AbortSignal;
}

const caller = ownerCaller("cli");
/** A mean that equals the threshold may fall a rounding error short of it. */
const ROUNDING = 1e-9;

async function queriesFor(candidates: EvaluationTools, { queries: file, min }: EvalOptions): Promise<JudgedQuery[]> {
  const queries = await readQueries(file, new Set(candidates.keys()), toolAliases(candidates));
  if (min === undefined || queries.some(hasNeed)) return queries;
  throw new GatewayError("request_invalid", `${file}: no query has a relevant tool, so --min has nothing to check.`, {
    hint: 'List the tools that answer each query under "relevant".',
  });
}

async function measure({ log, ...trial }: Trial, { k, min, quick }: EvalOptions): Promise<Report> {
  const evaluation = await evaluate({ ...trial, caller, k, quick, limit: DEFAULT_LIMIT, onProgress: log.progress });
  if (evaluation.outage) log.warn(`The model is out of reach, so these figures are by keyword. ${evaluation.outage}`);
  const found = evaluation.overall.scores?.found.value ?? 0;
  const threshold = min === undefined ? undefined : { min, passed: found >= min - ROUNDING };
  return {
    failed: threshold?.passed === false,
    json: () => evaluationDocument(evaluation, threshold),
    lines: () => evaluationLines(evaluation, threshold),
  };
}

function onCatalog(options: EvalOptions): Promise<void> {
  return report(options, async ({ gateway, log, signal }) => {
    await gateway.catalog.waitForListings();
    warnOfFailures(gateway.servers.list(), log);
    const candidates = new Map(gateway.catalog.view(caller).tools.map((tool) => [tool.id, tool]));
    if (candidates.size === 0) {
      throw new GatewayError("request_invalid", "There are no tools to search.", {
        hint: "Name a config with --config, or a file of tools with --tools.",
      });
    }
    const queries = await queriesFor(candidates, options);
    return measure({ workbench: gateway.evaluation.workbench(), candidates, queries, log, signal }, options);
  });
}

async function onFiles(files: string[], options: EvalOptions): Promise<void> {
  const candidates = buildEvaluationTools(await readTools(...files));
  const queries = await queriesFor(candidates, options);
  await report({ ...options, modelOnly: true }, async ({ gateway, log, signal }) => {
    for (const [id, { statusReason }] of candidates) {
      if (statusReason) log.warn(`"${id}" is left out, as a gateway would leave it. ${statusReason}`);
    }
    const workbench = gateway.evaluation.workbench(searchableTools(candidates));
    return measure({ workbench, candidates, queries, log, signal }, options).finally(workbench.close);
  });
}

export function run(options: EvalOptions): Promise<void> {
  return options.tools ? onFiles(options.tools, options) : onCatalog(options);
}
