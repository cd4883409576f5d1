/** Shows what an entry launches, without its credentials. */
import { endpointSecrets } from "../../config/entry-secrets.js";
import type { JsonObject } from "../../lib/json/values.js";
import { REDACTED, redact } from "../../lib/redact.js";
import { listAt, objectAt } from "./files.js";

const QUERY_VALUE = /(?<=[?&][^=&\s]{1,100}=)(?!\$)[^&\s]+/g;

/** Redacts text about an entry as its client wrote it, where a variable's name is no secret. */
export function redactorFor(entry: JsonObject): (text: string) => string {
  const named = Object.entries({ ...objectAt(entry, ["env"]), ...objectAt(entry, ["headers"]) });
  const env = Object.fromEntries(named.map(([name, value]) => [name, String(value)]));
  const args = [...listAt(entry, ["args"]), String(entry.url ?? ""), String(entry.command ?? "")];
  const secrets = endpointSecrets({ kind: "stdio", command: "", args, env }).filter(
    (one) => !/^(Bearer )?\$\$?\{[\w:]+\}$/.test(one),
  );
  return (text) => redact(text, secrets).replace(QUERY_VALUE, REDACTED);
}

/** A command line or a URL. Of its environment and headers, only the names are given. */
export function launchLine(entry: JsonObject): string {
  const words = entry.url ? [String(entry.url)] : [String(entry.command), ...listAt(entry, ["args"])];
  const line = words.map(redactorFor(entry)).map((word) => (/\s/.test(word) ? JSON.stringify(word) : word));
  const names = ["env", "headers"].flatMap((key) => Object.keys(objectAt(entry, [key])));
  return [...line, ...(names.length > 0 ? [`(with ${names.join(", ")})`] : [])].join(" ");
}
