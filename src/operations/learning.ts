/** What search has learned from use. */
import { z } from "zod";
import { GatewayError } from "../lib/errors.js";
import { counted } from "../lib/text.js";
import { operation } from "./operation.js";
import { text, time } from "./schemas.js";
import { table } from "./text/table.js";
import { figure, oneLine, paint, paragraphs, sentences, timeAgo } from "./text/text.js";

const learnedTool = z.object({
  tool_id: z.string(),
  successes: z.number(),
  failures: z.number(),
  lessons: z.array(z.object({ wording: z.string(), weight: z.number(), taught_at: time })),
});

const rounded = (value: number) => Number(value.toFixed(2));

const toolLines = ({ tool_id, successes, failures, lessons }: z.output<typeof learnedTool>) => [
  `${paint.bold(oneLine(tool_id))}  ${figure(Math.round(successes))} succeeded, ${figure(Math.round(failures))} failed`,
  ...table(lessons, [
    { heading: "WEIGHT", cell: ({ weight }) => weight.toFixed(2), align: "right" },
    { heading: "TAUGHT", cell: ({ taught_at }) => timeAgo(taught_at) },
    { heading: "WORDING", cell: ({ wording }) => wording, elastic: true },
  ]),
];

export const operations = [
  operation({
    name: "listLessons",
    summary: "Show what search has learned from use",
    description: "For each tool: how its calls have ended, and the wordings that lead to it, with their weights.",
    access: "anyone",
    output: z.object({ enabled: z.boolean(), tools: z.array(learnedTool) }),
    run: async (_, { gateway, caller }) => ({
      enabled: gateway.config.learning.enabled,
      tools: (await gateway.learning.list(caller)).map(({ toolId, successes, failures, lessons }) => ({
        tool_id: toolId,
        successes: rounded(successes),
        failures: rounded(failures),
        lessons: lessons.map(({ wording, weight, taughtAt }) => ({
          wording,
          weight: rounded(weight),
          taught_at: new Date(taughtAt).toISOString(),
        })),
      })),
    }),
    command: {
      usage: "learning",
      text({ enabled, tools }, { gateway }) {
        const notes = sentences(
          !enabled && 'The config turns "learning" off, so nothing is learned or applied.',
          gateway.config.queryRetentionDays === 0 && 'No wording is learned, since "query_retention_days" is 0.',
          tools.length === 0 && "Nothing is learned yet. A find teaches when a call to one of its tools follows.",
        );
        return paragraphs(...tools.map(toolLines), notes.slice(0, 1));
      },
    },
  }),

  operation({
    name: "forgetLessons",
    summary: "Forget what search has learned",
    description: "Running gateways on the same store follow within a second.",
    access: "admin",
    input: { tool_id: text("Only for this tool").optional() },
    output: z.object({ forgotten: z.object({ tools: z.int(), lessons: z.int() }) }),
    async run({ tool_id: name }, { gateway, caller }) {
      const tool = name === undefined ? undefined : gateway.registry.get(caller, name);
      // A tool that has left the catalog may still have lessons.
      const forgotten = await gateway.learning.forget(caller, tool?.id ?? name);
      if (name !== undefined && !tool && forgotten.length === 0) {
        throw new GatewayError("tool_unknown", `There is no tool "${name}", and nothing is learned of one.`, {
          hint: "To see the ids, run toolcaddy learning.",
        });
      }
      return { forgotten: { tools: forgotten.length, lessons: forgotten.flatMap(({ lessons }) => lessons).length } };
    },
    command: {
      usage: "learning reset [tool-id]",
      text: ({ forgotten: { tools, lessons } }) => [
        `Forgot ${counted(lessons, "lesson")} and the call record of ${counted(tools, "tool")}.`,
      ],
    },
  }),
];
