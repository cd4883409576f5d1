import { GatewayError } from "../../lib/errors.js";
import type { LearnedTool } from "../../search/learning/learner.js";
import { type GlobalOptions, report } from "../session.js";
import { paragraphs, table } from "../terminal/table.js";
import { counted, duration, figure, oneLine, paint } from "../terminal/text.js";

const rounded = (value: number) => Number(value.toFixed(2));

function toolDocument({ toolId, successes, failures, lessons }: LearnedTool) {
  return {
    tool_id: toolId,
    successes: rounded(successes),
    failures: rounded(failures),
    lessons: lessons.map(({ wording, weight, taughtAt }) => ({
      wording,
      weight: rounded(weight),
      taught_at: new Date(taughtAt).toISOString(),
    })),
  };
}

function toolLines({ toolId, successes, failures, lessons }: LearnedTool): string[] {
  const calls = `${figure(Math.round(successes))} succeeded, ${figure(Math.round(failures))} failed`;
  const rows = table(lessons, [
    { heading: "WEIGHT", cell: ({ weight }) => weight.toFixed(2), align: "right" },
    { heading: "TAUGHT", cell: ({ taughtAt }) => `${duration(Date.now() - taughtAt)} ago` },
    { heading: "WORDING", cell: ({ wording }) => wording, elastic: true },
  ]);
  return [`${paint.bold(oneLine(toolId))}  ${calls}`, ...(lessons.length > 0 ? rows : [])];
}

export function run(options: GlobalOptions): Promise<void> {
  return report(options, async ({ gateway, caller }) => {
    const { learning, queryRetentionDays } = gateway.config;
    const tools = await gateway.learning.list(caller);
    const note = () => {
      if (!learning.enabled) return ['The config turns "learning" off, so nothing is learned or applied.'];
      if (queryRetentionDays === 0) return ['No wording is learned, since "query_retention_days" is 0.'];
      return tools.length > 0
        ? []
        : ["Nothing is learned yet. A find teaches when a call to one of its tools follows."];
    };
    return {
      json: () => ({ enabled: learning.enabled, tools: tools.map(toolDocument) }),
      lines: () => paragraphs(...tools.map(toolLines), note()),
    };
  });
}

export function reset(options: GlobalOptions, name?: string): Promise<void> {
  return report(options, async ({ gateway, caller }) => {
    const tool =
      name === undefined ? undefined : gateway.catalog.inventory().find(({ id, alias }) => [id, alias].includes(name));
    // A tool that has left the catalog may still have lessons.
    const forgotten = await gateway.learning.forget(caller, tool?.id ?? name);
    if (name !== undefined && !tool && forgotten.length === 0) {
      throw new GatewayError("tool_unknown", `There is no tool "${name}", and nothing is learned of one.`, {
        hint: "To see the ids, run toolcaddy learning.",
      });
    }
    const lessons = forgotten.flatMap((each) => each.lessons).length;
    return {
      json: () => ({ forgotten: { tools: forgotten.length, lessons } }),
      lines: () => [
        `Forgot ${counted(lessons, "lesson")} and the call record of ${counted(forgotten.length, "tool")}.`,
      ],
    };
  });
}
