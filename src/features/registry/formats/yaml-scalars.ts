/** What an unquoted YAML value means. YAML alone would make 1.1 of `version: 1.10`, and 7 of the code `007`. */
import { exactNumber } from "../../../lib/json/exact.js";

/** Where a value stands. For an item of a list, that is where the list stands. */
export interface Spot {
  key: string;
  /** The `type` beside it. */
  type: unknown;
  /** Whether the key is one of a tool's own, and not in a schema or an example. */
  ofTool: boolean;
}

const NULL = /^(?:|~|null|Null|NULL)$/;
const BOOLEAN = /^(?:true|True|TRUE|false|False|FALSE)$/;
const OLD_BOOLEAN = /^(?:(yes|on)|no|off)$/i;
const DECIMAL = /^(?:(-)|\+)?(?=\.?\d)(0|[1-9]\d*)?(?:\.(\d*))?([eE][-+]?\d+)?$/;
const HEX_OR_OCTAL = /^0(?:x[\da-fA-F]{1,256}|o[0-7]{1,256})$/;
const GROUPED = /^-?[1-9]\d*(?:_\d+)+$/;
export const NOT_FINITE = /^[-+]?\.(?:inf|nan)$/i;

const VALUE_KEYS = new Set(["enum", "default", "const", "examples"]);
const TOOL_TEXT_KEYS =
  /^(?:server|name|description|summary|version|compatible_clients|domain|category|tags|scopes|owner|environment|sensitivity)$/;
const BOOLEAN_KEYS =
  /^(?:active|retryable|strict|additionalProperties|uniqueItems|nullable|deprecated|readOnly|writeOnly)$|Hint$/;
const NUMBER_KEYS = /^(?:min|max|exclusiveM)|^calls$|_ms$|_seconds$/;

const holds = ({ key, type }: Spot, wanted: string) => type === wanted && VALUE_KEYS.has(key);

/** The value by YAML 1.2 alone, but that digits after a leading zero are text. */
export function coreValue(text: string): unknown {
  if (NULL.test(text)) return null;
  if (BOOLEAN.test(text)) return /^t/i.test(text);
  if (HEX_OR_OCTAL.test(text)) return exactNumber(BigInt(text).toString());
  const [decimal, sign = "", whole = "0", fraction, exponent = ""] = DECIMAL.exec(text) ?? [];
  return decimal ? exactNumber(`${sign}${whole}${fraction ? `.${fraction}` : ""}${exponent}`) : text;
}

/** Whether only text makes sense here, whatever the value looks like. */
export function isMeantAsText(text: string, spot: Spot): boolean {
  if (NULL.test(text)) return text === "null" && spot.key === "type";
  return holds(spot, "string") || (spot.ofTool && TOOL_TEXT_KEYS.test(spot.key));
}

export function plainValue(text: string, spot: Spot): unknown {
  if (isMeantAsText(text, spot)) return text;
  // YAML 1.1 spellings count where nothing else could be meant, so that the country `no` stays text.
  const old = OLD_BOOLEAN.exec(text);
  if (old && (BOOLEAN_KEYS.test(spot.key) || holds(spot, "boolean"))) return old[1] !== undefined;
  if (GROUPED.test(text) && (NUMBER_KEYS.test(spot.key) || holds(spot, "integer") || holds(spot, "number"))) {
    return exactNumber(text.replaceAll("_", ""));
  }
  return coreValue(text);
}
