import { blocksOf, type ToolResult } from "../../domain/result.js";
import { isJsonObject } from "../../lib/json/values.js";
import { atCharacter } from "../../lib/text.js";

/** What is scanned in one go, between turns of the event loop. */
const PIECE = 32_768;
/** Each piece starts this far back in the last, so that no sentence is seen only in halves. */
const OVERLAP = 1_024;

/** Every string that a model may read, keys included. Without recursion, as nested generators are slow. */
function* stringsOf(result: ToolResult): Generator<string> {
  const shown = blocksOf(result).map(({ text, title, name, description, resource }) => [
    text,
    title,
    name,
    description,
    isJsonObject(resource) && resource.text,
  ]);
  const open: Iterator<unknown>[] = [[shown, result.structuredContent].values()];
  for (let level = open.at(-1); level; level = open.at(-1)) {
    const { done, value } = level.next();
    if (done) open.pop();
    else if (typeof value === "string") yield value;
    else if (Array.isArray(value)) open.push(value.values());
    else if (isJsonObject(value)) open.push(Object.entries(value).values());
  }
}

/** At a space if one is near: half of an emoji's sequence would look like hidden text. */
function cutNear(text: string, at: number): number {
  const space = text.slice(at, at + OVERLAP / 4).search(/\s/);
  return space < 0 ? atCharacter(text, at) : at + space;
}

/** A result's text in bounded pieces, with a line break after each string. The last piece is the value returned. */
export function* piecesOf(result: ToolResult): Generator<string, string> {
  let rest = "";
  for (const text of stringsOf(result)) {
    rest += `${text}\n`;
    while (rest.length > PIECE + OVERLAP) {
      yield rest.slice(0, cutNear(rest, PIECE));
      rest = rest.slice(cutNear(rest, PIECE - OVERLAP));
    }
  }
  return rest;
}
