/** Reads the messages in an HTTP body: one if it is JSON, and one an event if it is a stream of events. */
import { SLICE_CHARACTERS } from "../json/sliced.js";
import { LIMITS } from "../limits.js";
import { makeRoomForLargeMessage } from "../v8-flags.js";

/** Enough of a line's start to hold the name of a field, and of a type of event. */
const FIELD_LENGTH = 64;
const LINE_BREAK = /\r\n?|\n/g;
const DATA_FIELD = /^data(?:: ?|$)/;
const EVENT_FIELD = /^event(?:: ?(.*)|$)/;

export type BodyPart =
  /** In the pieces in which it arrived, since joining a long one would be a long step. */
  | { kind: "message"; texts: string[] }
  /** The rest of a stream, such as ids, comments and events of other types. */
  | { kind: "other"; text: string }
  /** Always the last. */
  | { kind: "overlong" };

export const asEvent = (data: string) => `data: ${data.replaceAll("\n", "\ndata: ")}\n\n`;

/** Server-sent events, as the HTML standard defines them. An event's data is given when the event ends. */
class EventReader {
  /** Roughly, the size of the event so far. */
  bytes = 0;
  #line: string[] = [];
  #data: string[] = [];
  #isMessage = true;
  #endedWithReturn = false;

  *read(chunk: string): Generator<BodyPart> {
    const text = this.#endedWithReturn && chunk.startsWith("\n") ? chunk.slice(1) : chunk;
    if (chunk) this.#endedWithReturn = chunk.endsWith("\r");
    let start = 0;
    for (const { 0: lineBreak, index } of text.matchAll(LINE_BREAK)) {
      this.#add(text.slice(start, index));
      start = index + lineBreak.length;
      const [first = "", ...rest] = this.#line.splice(0);
      const field = DATA_FIELD.exec(first)?.[0];
      if (field) this.#addData([first.slice(field.length), ...rest]);
      else if (first) yield this.#otherField(first + rest.join(""));
      else {
        this.bytes = text.length - start;
        yield this.#endEvent();
      }
    }
    this.#add(text.slice(start));
  }

  #add(text: string): void {
    const isShort = (this.#line[0]?.length ?? 0) < FIELD_LENGTH;
    this.#line.push(isShort ? this.#line.splice(0).join("") + text : text);
  }

  #addData(texts: string[]): void {
    if (this.#data.length > 0) this.#data.push("\n");
    for (const text of texts) this.#data.push(text);
  }

  #otherField(line: string): BodyPart {
    const event = EVENT_FIELD.exec(line);
    if (event) this.#isMessage = !event[1] || event[1] === "message";
    return { kind: "other", text: `${line}\n` };
  }

  #endEvent(): BodyPart {
    const texts = this.#data.splice(0);
    const isMessage = this.#isMessage && texts.some(Boolean);
    this.#isMessage = true;
    if (isMessage) return { kind: "message", texts };
    return { kind: "other", text: texts.length > 0 ? asEvent(texts.join("")) : "\n" };
  }
}

export async function* readParts(
  body: ReadableStreamDefaultReader<Uint8Array>,
  isStream: boolean,
): AsyncGenerator<BodyPart> {
  const decoder = new TextDecoder();
  const events = isStream ? new EventReader() : undefined;
  const size = events ?? { bytes: 0 };
  const texts: string[] = [];
  for (let next = await body.read(); !next.done; next = await body.read()) {
    size.bytes += next.value.length;
    if (size.bytes > SLICE_CHARACTERS) makeRoomForLargeMessage();
    if (size.bytes > LIMITS.upstreamMessageBytes) {
      await body.cancel();
      return yield { kind: "overlong" };
    }
    const text = decoder.decode(next.value, { stream: true });
    if (events) yield* events.read(text);
    else texts.push(text);
  }
  if (texts.some(Boolean)) yield { kind: "message", texts };
}
