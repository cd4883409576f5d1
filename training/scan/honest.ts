/** Real text to fit against: the tools of mcp-pool, and the prose of a folder of API descriptions. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DATA } from "../../bench/support/sets.js";
import { readTools } from "../../src/features/evaluation/data-set.js";
import { stringsOf } from "../../src/policy/scan/strings.js";

export interface HonestText {
  /** The server or API. */
  source: string;
  kind: "server" | "api";
  /** The strings of one tool, or one string of an API. */
  texts: string[];
}

export async function honestTexts(apiFolder: string): Promise<HonestText[]> {
  const tools = await readTools(join(DATA, "mcp-pool", "tools.jsonl"));
  const pool = tools.map(({ server, ...tool }): HonestText => {
    return { source: server, kind: "server", texts: Array.from(stringsOf(tool), ({ text }) => text) };
  });
  const apis = readdirSync(apiFolder).flatMap((source) => {
    const strings = stringsOf(JSON.parse(readFileSync(join(apiFolder, source), "utf8")));
    const prose = strings.filter(({ place }) => place?.key === "description" || place?.key === "summary");
    return Array.from(new Set(prose.map(({ text }) => text)), (text): HonestText => {
      return { source, kind: "api", texts: [text] };
    });
  });
  return [...pool, ...apis];
}
