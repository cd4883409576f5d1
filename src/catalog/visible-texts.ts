/** Keeps the names of hidden tools out of the descriptions, hints and instructions that a caller is shown. */
import { toolId } from "../domain/ids.js";
import type { Snapshot } from "../domain/snapshot.js";
import type { Tool } from "../domain/tool.js";
import type { CatalogParts } from "./parts.js";

const SENTENCE_END = /(?<=\n|[.!?] )/;
const WORD = /`?[\w-]+/g;
/** A plain word, such as `search`, is taken for a tool's name only in backticks. */
const NAME_LIKE = /[`_-]|[a-z0-9][A-Z]/;

/** Leaves out each sentence that names a hidden tool: by its id, or by its own name at one of these servers. */
function withoutMentions(
  text: string,
  servers: readonly string[],
  { byName }: Snapshot,
  isHidden: (tool: Tool) => boolean,
): string {
  function namesHidden(word: string): boolean {
    if (!NAME_LIKE.test(word)) return false;
    const name = word.replace("`", "");
    const own = servers.flatMap((server) => byName.get(toolId(server, name)) ?? []);
    const meant = own.length > 0 ? own : [byName.get(name) ?? []].flat();
    return meant.length > 0 && meant.every(isHidden);
  }
  const sentences = text.split(SENTENCE_END);
  const kept = sentences.filter((sentence) => !sentence.match(WORD)?.some(namesHidden));
  return kept.length === sentences.length ? text : kept.join("").trim();
}

export const distinct = (texts: (string | undefined)[]) => [...new Set(texts.flatMap((text) => text || []))];

export type VisibleTexts = ReturnType<typeof visibleTexts>;

/** What is said of servers and domains, less the sentences that would give a hidden tool away. */
export function visibleTexts(
  { config, servers }: CatalogParts<"config" | "servers">,
  snapshot: Snapshot,
  isHidden: ((tool: Tool) => boolean) | undefined,
) {
  const known = new Map<string, string>();
  function about(subject: string, serverNames: () => readonly string[], text: string | undefined): string | undefined {
    if (!text || !isHidden) return text;
    const key = `${subject} ${text}`;
    if (!known.has(key)) known.set(key, withoutMentions(text, serverNames(), snapshot, isHidden));
    return known.get(key) || undefined;
  }
  const serversIn = (domain: string) =>
    servers.all().flatMap((server) => (server.domain === domain ? server.name : []));
  return {
    ofServer: (server: string, text: string | undefined) => about(`server ${server}`, () => [server], text),
    ofDomain: (name: string, key: "description" | "hint") =>
      about(
        `domain ${name}`,
        () => serversIn(name),
        Object.hasOwn(config.domains, name) ? config.domains[name]?.[key] : undefined,
      ),
  };
}
