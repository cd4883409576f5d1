import { z } from "zod";
import {
  buildEvaluationTools,
  type EvaluationTools,
  readQueries,
  readTools,
  searchableTools,
  toolAliases,
} from "../../features/evaluation/data-set.js";
import { evaluate } from "../../features/evaluation/evaluate.js";
import { hasNeed } from "../../features/evaluation/metrics.js";
import { GatewayError } from "../../lib/errors.js";
import { repeated } from "../../operations/flags.js";
import { flag, text, texts } from "../../operations/schemas.js";
import { warnOfFailures } from "../../operations/text/servers.js";
import { AUTO_LIMIT } from "../../search/find.js";
import { command } from "../command.js";
import { report, type Session } from "../session.js";
import { evaluationDocument, evaluationLines } from "./eval-report.js";

/** A mean that equals the threshold may fall a rounding error short of it. */
const ROUNDING = 1e-9;

async function liveTools({ gateway, caller, log }: Session): Promise<EvaluationTools> {
  warnOfFailures(await gateway.servers.listed(), log);
  const { tools } = gateway.catalog.view(caller);
  if (tools.length > 0) return new Map(tools.map((tool) => [tool.id, tool]));
  throw new GatewayError("request_invalid", "There are no tools to search.", {
    hint: "Name a config with --config, or a file of tools with --tools.",
  });
}

async function loadQueries(file: string, tools: EvaluationTools, min: number | undefined) {
  const queries = await readQueries(file, new Set(tools.keys()), toolAliases(tools));
  if (min === undefined || queries.some(hasNeed)) return queries;
  throw new GatewayError("request_invalid", `${file}: no query has a relevant tool, so --min has nothing to check.`, {
    hint: 'List the tools that answer each query under "relevant".',
  });
}

export const commands = [
  command({
    usage: "eval --queries <queries>",
    summary: "Measure how well search finds the right tools, beside baselines and ablations",
    description:
      'It records and learns nothing. Each file holds one JSON object on each line, or a JSON list. A tool is `{"server": "mail", "name": "send", "description": "...", "inputSchema": {...}}`, and a query is `{"query": "email the report", "relevant": ["mail/send"]}`.',
    input: {
      queries: text("The file of queries, each with the tools that answer it"),
      tools: texts(
        "A file of tools to search, in place of the live catalog. No server is then launched. Repeat it for more",
      ).optional(),
      k: z.int().min(1).max(50).default(5).describe("How many hits count"),
      min: z.number().min(0).max(1).optional().describe("Exit with 1 if found@k is below this"),
      quick: flag("Skip the baselines and ablations"),
    },
    flags: { tools: repeated("--tools <file>") },
    output:
      "`{ k, tool_count, search, threshold?, overall, kinds, baselines, ablations, misses, false_alarms }`, with every metric and its interval. If the model is out of reach, `search.mode` is `keyword`, and `search.degraded` has the reason.",
    async run({ queries: file, tools: toolFiles, k, min, quick }, invocation) {
      const given = toolFiles && buildEvaluationTools(await readTools(...toolFiles.map((one) => invocation.path(one))));
      return report(
        invocation,
        async (session) => {
          const { gateway, caller, log, signal } = session;
          const candidates = given ?? (await liveTools(session));
          const queries = await loadQueries(invocation.path(file), candidates, min);
          for (const [id, { statusReason }] of given ?? []) {
            if (statusReason) log.warn(`"${id}" is left out, as a gateway would leave it. ${statusReason}`);
          }
          const offline = gateway.evaluation.openSearch(given && searchableTools(given));
          const trial = { offline, candidates, queries, caller, k, quick, signal, limit: AUTO_LIMIT };
          const evaluation = await evaluate({ ...trial, onProgress: log.progress }).finally(given && offline.close);
          if (evaluation.modelFailure)
            log.warn(`The model is out of reach, so these figures are by keyword. ${evaluation.modelFailure}`);
          const found = evaluation.overall.scores?.found.value ?? 0;
          const threshold = min === undefined ? undefined : { min, passed: found >= min - ROUNDING };
          return {
            failed: threshold?.passed === false,
            json: () => evaluationDocument(evaluation, threshold),
            lines: () => evaluationLines(evaluation, threshold),
          };
        },
        { modelOnly: given !== undefined },
      );
    },
  }),
];
