import type { Caller } from "../../domain/caller.js";
import type { InvokeOptions } from "../../domain/invocation.js";
import { type ToolResult, textBlock } from "../../domain/result.js";
import type { Gateway } from "../../gateway.js";
import { GatewayError } from "../../lib/errors.js";
import { stringifyJson } from "../../lib/json/exact.js";
import type { JsonObject } from "../../lib/json/values.js";
import { ALWAYS_LOAD } from "../own-entries.js";

export const REPORT_PROBLEM = {
  name: "report_problem",
  description:
    "Record a bug or a bad experience with these tools, for whoever runs them. Use it when a tool misbehaves or keeps " +
    "failing, search misses a tool that should exist, or the user is unhappy with how the tools worked, even if they " +
    "can't say why. Not for a slip of your own that a retry fixes. Report each problem once. Your recent searches, " +
    "calls and errors are attached for you. Leave out secrets and personal data. Nothing is sent anywhere.",
  inputSchema: {
    type: "object",
    properties: {
      summary: { type: "string", description: "One line: which tool, and what went wrong." },
      details: { type: "string", description: "What the user wanted, what you expected, and what happened instead." },
    },
    required: ["summary"],
  },
  annotations: { destructiveHint: false, openWorldHint: false },
  _meta: ALWAYS_LOAD,
};

/** Adds the tool if the config asks for it. An unprefixed server's tool of that name is then listed by its id. */
export function withReportProblem(gateway: Gateway, caller: Caller, entries: JsonObject[]): JsonObject[] {
  if (!gateway.config.reportProblem) return entries;
  const { name } = REPORT_PROBLEM;
  const others = entries.map((entry) =>
    entry.name === name ? { ...entry, name: gateway.catalog.view(caller).get(name)?.id } : entry,
  );
  return [...others, REPORT_PROBLEM];
}

export async function reportProblem(
  gateway: Gateway,
  caller: Caller,
  args: JsonObject,
  { routing: wishes }: InvokeOptions,
): Promise<ToolResult> {
  const { summary, details, ...others } = args;
  if (typeof summary !== "string" || !summary.trim()) {
    throw new GatewayError("request_invalid", '"summary" must be text.', {
      hint: 'Give one line on what went wrong as "summary", and the rest as "details".',
    });
  }
  // Models make up keys such as "expected", and what they put there is worth keeping.
  const asText = (value: unknown) => (typeof value === "string" ? value : stringifyJson(value));
  const extras = Object.entries(others).map(([key, value]) => `${key}: ${asText(value)}`);
  const id = await gateway.problemReports.record(caller, {
    summary: summary.trim(),
    details: [asText(details ?? ""), ...extras].join("\n").trim(),
    client: typeof wishes?.client === "string" ? wishes.client : undefined,
  });
  const text =
    `Recorded as report ${id}, in the gateway's own store. Nothing was sent anywhere, and nobody has been told. ` +
    `Tell the user that whoever runs the gateway can read it, with an issue text to copy, by "toolcaddy reports ${id}" or in the dashboard.`;
  return { content: [textBlock(text)] };
}
