import { toolId } from "../domain/ids.js";
import type { Tool } from "../domain/tool.js";
import type { Snapshot } from "./catalog.js";

const SENTENCE_END = /(?<=\n|[.!?] )/;
const WORD = /`?[\w-]+/g;
/** A plain word, such as `search`, is taken for a tool's name only in backticks. */
const NAME_LIKE = /[`_-]|[a-z0-9][A-Z]/;

/** Leaves out each sentence that names a hidden tool: by its id, or by its own name at one of these servers. */
export function withoutMentions(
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
