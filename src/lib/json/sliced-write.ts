/** Writes large JSON a slice at a time, letting the event loop turn, so that it holds up no other request. */
import { setImmediate } from "node:timers/promises";
import { characterBoundary } from "../text.js";
import { makeRoomForLargeMessage } from "../v8-flags.js";
import { exactDigits, stringifyJson } from "./exact.js";
import { needsSlices, roomAfter, SLICE_CHARACTERS, VALUE_CHARACTERS } from "./sliced.js";

function* stringPieces(text: string, most: number): Generator<string> {
  yield '"';
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = characterBoundary(text, start + most);
    yield JSON.stringify(text.slice(start, end)).slice(1, -1);
  }
  yield '"';
}

function* jsonPieces(value: unknown, most: number): Generator<string> {
  if (typeof value === "string" && exactDigits(value) === undefined) return yield* stringPieces(value, most);
  if (!needsSlices(value, most)) return yield stringifyJson(value);
  const keys = Array.isArray(value) ? undefined : Object.keys(value);
  const items: unknown[] = Array.isArray(value) ? value : Object.values(value);
  yield keys ? "{" : "[";
  for (let start = 0, end = 0, comma = ""; start < items.length; start = end) {
    for (let room = most; end < items.length; end++) {
      room = roomAfter(items[end], room);
      if (room < 0) break;
    }
    if (end > start) {
      const slice = items.slice(start, end);
      const named = keys && Object.fromEntries(slice.map((item, at) => [keys[start + at], item]));
      const members = stringifyJson(named ?? slice).slice(1, -1);
      if (!members) continue;
      yield comma + members;
    } else {
      yield keys ? `${comma}${JSON.stringify(keys[end])}:` : comma;
      yield* jsonPieces(items[end++], most);
    }
    comma = ",";
  }
  yield keys ? "}" : "]";
}

/** Gives `take` the text of a value, which must not change meanwhile, in pieces of whole characters. */
async function writeInSlices(value: unknown, take: (piece: string) => void, most = SLICE_CHARACTERS): Promise<void> {
  if (!needsSlices(value, most)) return take(stringifyJson(value));
  makeRoomForLargeMessage();
  let text = "";
  for (const piece of jsonPieces(value, most)) {
    text += piece;
    if (text.length < most / VALUE_CHARACTERS) continue;
    take(text);
    text = "";
    await setImmediate();
  }
  if (text) take(text);
}

/** What `stringifyJson` gives for the value. */
export async function stringifyInSlices(value: unknown, most?: number): Promise<string> {
  let text = "";
  await writeInSlices(value, (piece) => (text += piece), most);
  return text;
}

/** Likewise as UTF-8, in pieces that are never joined, since that would take one long step and another copy. */
export async function encodeInSlices(value: unknown): Promise<Buffer[]> {
  const pieces: Buffer[] = [];
  await writeInSlices(value, (piece) => pieces.push(Buffer.from(piece)));
  return pieces;
}
