/** What a person is shown before a call runs. */

import type { Call } from "../../domain/approval.js";
import { exactDigits, mapLeaves, stringifyJson } from "../../lib/json/exact.js";
import type { JsonObject } from "../../lib/json/values.js";

/** Characters of arguments in one question. A dialog with more would be cut by its client, which may not say so. */
const MAX_SHOWN = 4000;
const MAX_VALUE = 300;

/** What prints as nothing or as a blank, or moves other text. A line end can only be JSON's own indentation. */
const HIDDEN = /(?![ \n])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;

export interface Question {
  /** The same for the same caller, definitions and arguments, in any process. */
  key: string;
  text: string;
  /** The ids of the tools that "always" would cover. Absent when this person may not grant it. */
  always?: readonly string[];
}

export type Answer = "once" | "always" | "declined" | "unanswered";

export type Ask = (question: Question, signal: AbortSignal | undefined) => Promise<Answer>;

export function withHiddenEscaped(json: string): string {
  const escaped = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return json.replace(HIDDEN, (char) => char.split("").map(escaped).join(""));
}

/** Exact JSON in which every character can be seen. */
export const spelledOut = (value: unknown) => withHiddenEscaped(stringifyJson(value, 2));

const cut = (text: string, length: number) =>
  text.length <= length ? text : `${text.slice(0, length)} [${text.length - length} more characters not shown]`;

/** Long values are cut first, so that padding in one can't push the others out of sight. */
const shortened = (args: JsonObject) =>
  mapLeaves(args, (leaf) =>
    typeof leaf === "string" && exactDigits(leaf) === undefined ? cut(leaf, MAX_VALUE) : leaf,
  );

export const previewOf = (args: JsonObject) => cut(stringifyJson(shortened(args)), MAX_SHOWN);

function shown(args: JsonObject, room: number): { text: string; whole: boolean } {
  const text = spelledOut(args);
  return text.length <= room ? { text, whole: true } : { text: cut(spelledOut(shortened(args)), room), whole: false };
}

export function questionText(calls: readonly Call[]): string {
  const room = Math.max(MAX_VALUE, Math.floor(MAX_SHOWN / calls.length));
  const parts = calls.map(({ tool, arguments: args }) => ({ tool, ...shown(args, room) }));
  const isList = calls.length > 1;
  return [
    isList ? `Toolcaddy: allow these ${calls.length} calls, in this order?` : "Toolcaddy: allow this call?",
    ...(parts.every(({ whole }) => whole)
      ? []
      : ['Part of the arguments is NOT SHOWN. To read them whole, dismiss this and run "toolcaddy approve".']),
    ...parts.flatMap(({ tool, text }, at) => [
      `${isList ? `Call ${at + 1}: ` : ""}${tool.id} (${tool.safety}), with the arguments:`,
      // Indented, it is literal text even to a client that renders Markdown.
      text.replace(/^/gm, "    "),
    ]),
  ].join("\n\n");
}
