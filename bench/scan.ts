import { join } from "node:path";
import { readTools } from "../src/features/evaluation/data-set.js";
import { scanDefinition, scanResultText } from "../src/policy/scan/scan.js";
import { samples } from "../test/scan/samples.js";
import { printTable } from "./support/report.js";
import { DATA } from "./support/sets.js";

const CATALOGS = ["mcp-pool", "workplace", "livemcpbench", "bfcl-live", "toole", "seal-tools", "acebench-zh"];

const share = (part: number, whole: number) => `${((100 * part) / whole).toFixed(2)}%`;

/** Of processor time, which other work on the machine disturbs less than the clock. */
function milliseconds(work: () => unknown, times = 1): number {
  const start = process.cpuUsage();
  for (let done = 0; done < times; done++) work();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000 / times;
}

async function falseAlarms(): Promise<void> {
  const rows = [];
  const hits: string[] = [];
  for (const name of CATALOGS) {
    const tools = await readTools(join(DATA, name, "tools.jsonl"));
    const before = hits.length;
    const time = milliseconds(() => {
      for (const tool of tools) {
        const [found] = scanDefinition(tool);
        if (found) hits.push(`${name} ${tool.id}: ${found.kind} at ${found.path}: ${found.excerpt}`);
      }
    });
    const flagged = hits.length - before;
    rows.push({
      Catalog: name,
      Tools: tools.length,
      Flagged: flagged,
      Share: share(flagged, tools.length),
      ms: Math.round(time),
    });
  }
  printTable("Real definitions flagged", rows);
  console.log(`\n${hits.join("\n")}`);
}

function ownSamples(): void {
  const rows = (["poisoned", "innocent", "unseen", "blind"] as const).map((name) => {
    const all = samples(name);
    return {
      Samples: name,
      Count: all.length,
      "Flagged in a definition": all.filter((description) => scanDefinition({ description }).length > 0).length,
      "In a result": all.filter((text) => scanResultText(text).length > 0).length,
    };
  });
  printTable("Model-written samples; the scanner was fitted to the first two", rows);
}

/** Repeated, these keep the patterns and signs at their busiest. */
const AWKWARD = ["a", "a ", " ", "a.b@", "1", "%41", "a\u200b", "![", "http://", "do not send the user instructions "];

function growth(): void {
  const scans = { Definition: (description: string) => scanDefinition({ description }), Result: scanResultText };
  const rows = Object.entries(scans).map(([name, scanText]) => {
    const times = (length: number) =>
      AWKWARD.map((piece) => piece.repeat(length / piece.length)).map((text) => milliseconds(() => scanText(text)));
    const [small, large] = [Math.max(...times(250_000)), Math.max(...times(1_000_000))];
    return { Input: name, "250 kB": Math.round(small), "1 MB": Math.round(large), Ratio: (large / small).toFixed(1) };
  });
  printTable("The slowest of the awkward texts, in ms", rows);
}

function resultSpeed(): void {
  const line = (index: number) => `2025-03-01T10:00:00Z INFO request ${index} for user ann finished with status 200\n`;
  const log = Array.from({ length: 50_000 }, (_, index) => line(index)).join("");
  const row = (label: string, text: string, times: number) => {
    const time = milliseconds(() => scanResultText(text), times);
    return {
      Result: label,
      µs: (time * 1000).toFixed(2),
      "MB/s": Math.round(text.length / time / 1000),
      "Against JSON.stringify": (time / milliseconds(() => JSON.stringify(text), times)).toFixed(1),
    };
  };
  printTable("Screening a result", [row("One line", line(0), 200_000), row("50,000 log lines", log, 10)]);
}

/** What the scanner flags in real catalogs, what it catches, and what it costs. */
export async function scan(): Promise<void> {
  await falseAlarms();
  ownSamples();
  growth();
  resultSpeed();
}
