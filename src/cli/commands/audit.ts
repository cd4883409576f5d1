import { SAFETY_CLASSES } from "../../domain/safety-class.js";
import { checkInventory, type InventoryReport, inventoryGraph } from "../../features/inventory-check/check.js";
import { FINDING_KINDS, type Finding } from "../../features/inventory-check/findings.js";
import { readInventory } from "../../features/inventory-check/inventory.js";
import { toMermaid } from "../../features/inventory-check/mermaid.js";
import { groupBy } from "../../lib/collections.js";
import { counted } from "../../lib/text.js";
import { flag, text, texts } from "../../operations/schemas.js";
import { warnOfFailures } from "../../operations/text/servers.js";
import { facts, figure, oneLine, paint, paragraphs } from "../../operations/text/text.js";
import { command } from "../command.js";
import { report } from "../session.js";

const SHOWN = 10;
const HEADINGS: Record<Finding["kind"], string> = {
  broken_reference: "References to tools that don't exist",
  invalid_tool: "Invalid tools",
  safety_mismatch: "Doubtful safety claims",
  missing_description: "Missing descriptions",
  not_findable: "Tools that their own description fails to find",
  duplicate: "Duplicates and look-alikes",
  vague_description: "Vague descriptions",
  token_hog: "Token hogs",
};

function summarize({ tools, findings }: InventoryReport) {
  const countBy = <T>(keys: readonly string[], items: readonly T[], keyOf: (item: T) => string) =>
    Object.fromEntries(keys.map((key) => [key, items.filter((item) => keyOf(item) === key).length]));
  return {
    servers: new Set(tools.map(({ tool }) => tool.server)).size,
    tools: tools.length,
    tokens: tools.reduce((sum, { tokens }) => sum + tokens, 0),
    safety: countBy(SAFETY_CLASSES, tools, ({ tool }) => tool.safety),
    findings: countBy(FINDING_KINDS, findings, ({ kind }) => kind),
  };
}

function auditDocument(audit: InventoryReport) {
  const { tools, findings, graph, search } = audit;
  return {
    summary: summarize(audit),
    search,
    findings,
    tools: tools.map(({ tool: { id, server, name, safety }, tokens }) => ({
      tool_id: id,
      server,
      name,
      safety,
      tokens,
    })),
    graph: { nodes: graph.nodes, edges: graph.edges },
  };
}

/** A heading, a line for each subject, and what to do. */
function findingLines(
  heading: string,
  rows: readonly Pick<Finding, "subject" | "problem" | "advice">[],
  most: number,
): string[] {
  if (rows.length === 0) return [];
  const shown = rows.slice(0, most);
  const width = shown.reduce((widest, { subject }) => Math.max(widest, oneLine(subject).length), 0);
  return [
    paint.bold(`${heading} (${figure(rows.length)})`),
    ...shown.map(({ subject, problem }) => `  ${oneLine(subject).padEnd(width)}  ${oneLine(problem)}`),
    ...(rows.length > most ? [paint.dim(`  and ${figure(rows.length - most)} more: --all lists them`)] : []),
    ...[...new Set(shown.map(({ advice }) => advice))].map((advice) => `  ${paint.cyan("To do:")} ${advice}`),
  ];
}

function overview(audit: InventoryReport): string[] {
  const { servers, tools, tokens, safety } = summarize(audit);
  const { nodes, edges } = audit.graph;
  const prerequisites = counted(edges.filter((edge) => edge.prerequisite).length, "prerequisite");
  const { mode, skipped } = audit.search;
  const shortcut = skipped ? `, but not for ${counted(skipped, "tool")} with a clear lead by keyword (see --all)` : "";
  return facts({
    Tools: `${figure(tools)} on ${counted(servers, "server")}, ${counted(tokens, "token")} in full`,
    Safety: Object.entries(safety)
      .map(([name, count]) => `${figure(count)} ${name}`)
      .join(", "),
    Graph: `${counted(nodes.length, "node")}, ${counted(edges.length, "edge")}, ${prerequisites} (see --json or --mermaid)`,
    Search: `${mode === "hybrid" ? "by keyword and meaning" : "by keyword"}${shortcut}`,
  });
}

function auditLines(audit: InventoryReport, all = false) {
  const most = all ? Number.POSITIVE_INFINITY : SHOWN;
  const advice =
    'Set "policy" to confirm or deny these classes, and drop the tools that you don\'t need with deny_tools.';
  const dangerous = audit.tools.flatMap(({ tool: { id, safety } }) =>
    safety === "read" || safety === "write" ? [] : { subject: id, problem: safety, advice },
  );
  const byKind = [...groupBy(audit.findings, ({ kind }) => kind)];
  return paragraphs(
    overview(audit),
    findingLines("Privileged and destructive tools", dangerous, most),
    ...byKind.map(([kind, findings]) => findingLines(HEADINGS[kind], findings, most)),
    [audit.findings.length > 0 ? `${counted(audit.findings.length, "finding")}.` : "No findings."],
  );
}

export const commands = [
  command({
    usage: "audit [file]",
    summary: "Report on the tools: their graph, safety classes, weak descriptions, duplicates and size",
    description: "Findings don't change the exit status.",
    input: {
      file: text(
        "A JSON inventory, such as a `tools/list` result, in place of the live catalog. No server is then launched",
      ).optional(),
      server: texts("Report on these servers only. Their tools are still compared with all others").optional(),
      all: flag(
        `List every finding, not only the first ${SHOWN} of each kind, and search for every tool of a large catalog`,
      ),
      mermaid: flag("Print only the graph, as a Mermaid flowchart, and run no search. Derived edges are dotted"),
    },
    output: "`{ summary, search, findings, tools, graph: { nodes, edges } }`, or with `--mermaid`, `{ mermaid }`.",
    async run({ file, server, all, mermaid }, invocation) {
      const inventory = file === undefined ? undefined : await readInventory(invocation.path(file));
      return report(
        invocation,
        async ({ gateway, caller, log, signal }) => {
          for (const warning of inventory?.warnings ?? []) log.warn(warning);
          if (!inventory) warnOfFailures(await gateway.servers.listed(), log);
          const request = { inventory, servers: server, exhaustive: all, signal, onProgress: log.progress };
          if (mermaid) {
            const lines = toMermaid(await inventoryGraph(gateway, caller, request));
            return { json: () => ({ mermaid: lines.join("\n") }), lines: () => lines };
          }
          const outcome = await checkInventory(gateway, caller, request);
          if (outcome.search.degraded) log.warn(`Search was by keyword only. ${outcome.search.degraded}`);
          return { json: () => auditDocument(outcome), lines: () => auditLines(outcome, all) };
        },
        { modelOnly: inventory !== undefined },
      );
    },
  }),
];
