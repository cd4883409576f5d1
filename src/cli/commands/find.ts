import type { CatalogView } from "../../catalog/view.js";
import { GatewayError } from "../../lib/errors.js";
import { discoveryDocument } from "../../operations/tool-documents.js";
import type { FindRequest } from "../../search/criteria.js";
import type { FindResult } from "../../search/find.js";
import type { Hit } from "../../search/ranking/types.js";
import { warnOfFailures } from "../servers.js";
import { type GlobalOptions, report } from "../session.js";
import { type Column, paragraphs, table } from "../terminal/table.js";
import { oneLine } from "../terminal/text.js";
import { descriptionColumn, idColumn, safetyColumn } from "../tool-columns.js";
import { warmUp } from "../warm-up.js";

interface FindOptions
  extends GlobalOptions,
    Pick<
      FindRequest,
      "limit" | "context" | "domain" | "safety" | "minScore" | "owner" | "environment" | "sensitivity"
    > {
  tag?: string[];
  preferTag?: string[];
  capability?: string[];
  scope?: string[];
  explain?: boolean;
}

function signed(part = 0): string {
  return Math.abs(part) < 0.005 ? "·" : `${part > 0 ? "+" : ""}${part.toFixed(2)}`;
}

/** A column for each signal that moved any hit, and one for the step if there were several. */
function explanationLines(hits: readonly Hit[]): string[] {
  const names = new Set(hits.flatMap(({ signals = {} }) => Object.keys(signals).filter((name) => signals[name])));
  const parts = [...names].map(
    (name): Column<Hit> => ({
      heading: name.toUpperCase(),
      cell: ({ signals }) => signed(signals?.[name]),
      align: "right",
    }),
  );
  const steps = new Set(hits.flatMap(({ step }) => step ?? []));
  const stepColumn: Column<Hit> = { heading: "STEP", cell: ({ step }) => step ?? "", elastic: true };
  return table<Hit>(hits, [idColumn, ...parts, ...(steps.size > 1 ? [stepColumn] : [])]);
}

function offerLine({ tool, offeredAs }: Hit): string | [] {
  if (!offeredAs) return [];
  const role = offeredAs.role === "agent" ? "the agent for" : "a prerequisite of";
  return oneLine(`${tool.id} is ${role} ${offeredAs.of}: ${offeredAs.reason}.`);
}

function hitLines({ hits, omitted, confident }: FindResult, { domains }: CatalogView, explain = false): string[] {
  const names = domains.flatMap(({ name, toolCount }) => (toolCount > 0 ? oneLine(name) : [])).join(", ");
  const whatThereIs = names && ` The domains are: ${names}.`;
  if (hits.length === 0) return [`No tool matches.${whatThereIs}`];
  return paragraphs(
    table<Hit>(hits, [
      { heading: "SCORE", cell: ({ score }) => score.toFixed(2) },
      idColumn,
      safetyColumn,
      descriptionColumn,
    ]),
    omitted.length > 0 ? [`Named, but over the limit of ${hits.length}: ${omitted.join(", ")}.`] : [],
    hits.flatMap(offerLine),
    hits.flatMap(({ tool, deprecation }) => (deprecation ? `${tool.id}: ${deprecation.message}` : [])),
    explain ? explanationLines(hits) : [],
    confident ? [] : [`Probably none of these fits.${whatThereIs}`],
  );
}

export async function run(options: FindOptions, words: string[]): Promise<void> {
  const query = words.join(" ").trim();
  if (!query) {
    throw new GatewayError("request_invalid", "The query is empty.", {
      hint: 'Say what you need, as in: toolcaddy find "read a file"',
    });
  }
  const { limit, context, domain, safety, minScore, tag: tags, capability: capabilities, scope: scopes } = options;
  const { owner, environment, sensitivity, preferTag: preferTags } = options;
  const filters = { domain, safety, tags, capabilities, scopes, owner, environment, sensitivity };
  const request = { query, limit, context, minScore, preferTags, ...filters };

  await report(options, async ({ gateway, caller, log, signal }) => {
    await gateway.catalog.waitForListings();
    warnOfFailures(gateway.servers.list(caller), log);
    const modelProblem = await warmUp(gateway);
    // A person at a terminal would rather wait than be ranked by keyword.
    if (!modelProblem) await gateway.search.preload();
    const found = await gateway.find(caller, { ...request, signal });
    const degraded = modelProblem ?? found.degraded;
    if (degraded && found.mode === "keyword") log.warn(`Ranked by keyword only. ${degraded}`);
    return {
      json: () => discoveryDocument(found, gateway.search.tokens, options.explain),
      lines: () => hitLines(found, gateway.catalog.view(caller), options.explain),
    };
  });
}
