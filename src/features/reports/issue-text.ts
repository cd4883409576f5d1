/** Writes a problem report as text that is safe to post to a public issue tracker. */
import { homedir } from "node:os";
import type { Report, ReportStep, StoredReport } from "../../domain/report.js";
import { stringifyJson } from "../../lib/json/exact.js";
import { redact } from "../../lib/redact.js";
import { spellOut } from "../../lib/text.js";

/** No line of the text can close a fence that is longer than its longest run of backticks. */
function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}text\n${text}\n${fence}`;
}

function stepLines({ at, kind, outcome, duration_ms, tool_id, query, hits, message, arguments: args }: ReportStep) {
  const subject = tool_id ?? (query && JSON.stringify(query));
  const head = [at.slice(11, 19), kind, subject, `-> ${outcome} (${duration_ms} ms)`].filter(Boolean).join(" ");
  const notes = [hits?.length && `found: ${hits.join(", ")}`, args && `arguments: ${stringifyJson(args)}`, message];
  return [head, ...notes.flatMap((note) => (note ? `  ${note.replaceAll("\n", "\n  ")}` : []))];
}

/**
 * For an issue tracker. All that others wrote is fenced, so that no mention, link or image comes alive. It names no
 * caller.
 */
export function issueText({ summary, details, environment, context }: StoredReport): Report["issue"] {
  const sections = {
    "What went wrong": [summary, details].filter(Boolean).join("\n\n"),
    "Before the report (UTC)": context.flatMap(stepLines).join("\n") || "No recent finds or calls.",
    Environment: Object.entries(environment)
      .map(([name, value]) => `${name}: ${value}`)
      .join("\n"),
  };
  const body = Object.entries(sections).map(([heading, text]) => `### ${heading}\n\n${fenced(text)}`);
  return {
    // A title can't be fenced, so it loses what a tracker would act on.
    title: summary.replace(/(?:[\s@#`<>[\]]|:\/\/|(?<=\bGH)-)+/gi, " ").trim(),
    body: `${["An agent recorded this with Toolcaddy's `report_problem`.", ...body].join("\n\n")}\n`,
  };
}

/**
 * Matches any user's home folder, as a server or the client may run on another machine. In JSON, backslashes come
 * doubled.
 */
const HOME_FOLDER =
  /\/(?:home|Users)\/[^\s/"':]+|\b[A-Za-z]:[\\/]{1,2}Users[\\/]{1,2}(?:[^\\/"':\n]{1,64}(?=[\\/])|[^\s\\/"':]+)/g;

/** The start of a text, fit to be shown to strangers: with no secret, home folder or unseen character. */
export function publicText(text: string, secrets: readonly string[], length: number): string {
  const home = homedir();
  const kept = redact(text, secrets, length).replace(HOME_FOLDER, "~");
  // A service's home may be the root.
  const homeless = home.length > 1 ? kept.replaceAll(home, "~") : kept;
  const shown = homeless.replaceAll("\r\n", "\n").replace(/[^\n\t -~]+/g, spellOut);
  return text.length > length || shown.length > length ? `${Buffer.from(shown.slice(0, length))}…` : shown;
}
