import { homedir } from "node:os";
import { redact } from "../../lib/redact.js";
import { spellOut } from "../../lib/text.js";

/** Anyone's, as a server or the client may run on another machine. In JSON, backslashes come doubled. */
const HOME_FOLDER =
  /\/(?:home|Users)\/[^\s/"':]+|\b[A-Za-z]:[\\/]{1,2}Users[\\/]{1,2}(?:[^\\/"':\n]{1,64}(?=[\\/])|[^\s\\/"':]+)/g;

/** The start of a text, fit to be shown to strangers: with no secret, home folder or unseen character. */
export function publicText(text: string, secrets: readonly string[], length: number): string {
  const home = homedir();
  const kept = redact(text, secrets, length).replace(HOME_FOLDER, "~");
  // A service's home may be the root.
  const homeless = home.length > 1 ? kept.replaceAll(home, "~") : kept;
  const shown = homeless.replaceAll("\r\n", "\n").replace(/[^\n\t -~]+/g, spellOut);
  return text.length > length || shown.length > length ? `${Buffer.from(shown.slice(0, length))}…` : shown;
}
