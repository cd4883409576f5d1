import { basename, sep } from "node:path";
import { messageOf } from "../lib/errors.js";
import { asArray, isJsonObject } from "../lib/json/values.js";
import type { ConfigLocation } from "./location.js";
import { EntryProblem } from "./problems.js";

export const REFERENCE = /\$(\$?)\{([^{}]*)\}|\$([A-Za-z_]\w*)/g;
export const ENVIRONMENT_FORM = /^(?:env:)?([A-Za-z_]\w*)(?::-(.*))?$/s;
const SECRET_FORM = "secret:";
const EDITOR_ONLY_FORM = /^(command|config|file|workspaceFolder):[^-=+?\d]/;
export const LONE_BARE_NAME = /^((?:Bearer|Basic|[Tt]oken) )?\$([A-Z_][A-Z0-9_]*)$/;

/** `${secret:-fallback}` is a variable of that name. */
function isSecret(body: string): boolean {
  return body.startsWith(SECRET_FORM) && !ENVIRONMENT_FORM.test(body);
}

export function nestedStrings(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(nestedStrings) : [];
}

/** Expands the variables of one entry, in any client's syntax. What a variable supplies is never expanded again. */
export class Variables {
  /** What the environment and named secrets supplied, by name. */
  readonly supplied = new Map<string, string>();
  /** The unset variables, each with the words that name it to a user. */
  readonly #missing = new Map<string, string>();

  /** `inputs` is VS Code's list of prompts. */
  constructor(
    private readonly location: ConfigLocation,
    private readonly inputs?: unknown,
  ) {}

  /** Reads the secrets that an entry names as `${secret:NAME}`, since expanding can't wait for them. */
  async loadSecrets(entry: unknown, read: (name: string) => Promise<string>): Promise<void> {
    const bodies = nestedStrings(entry)
      .filter((text) => text.includes(SECRET_FORM))
      .flatMap((text) => [...text.matchAll(REFERENCE)])
      .flatMap(([, escaped, body]) => (!escaped && body && isSecret(body) ? [body] : []));
    const load = async (body: string) => {
      const secret = body.slice(SECRET_FORM.length);
      try {
        this.supplied.set(body, await read(secret));
      } catch (error) {
        throw new EntryProblem(messageOf(error).replace(/^The (.*)\.$/s, "the $1"), { secret });
      }
    };
    await Promise.all(bodies.map(load));
  }

  /**
   * `own` is the server's environment. A reference to a variable that it sets is left for the server to expand, as
   * mcp-remote and shells do, which also keeps the value off the command line.
   */
  expand(text: string, own: Record<string, string> = {}): string {
    return text.replace(REFERENCE, (written, escaped?: string, body?: string, bare?: string) => {
      if (escaped) return written.slice(1);
      const name = bare ?? body ?? "";
      if (Object.hasOwn(own, name) && own[name] !== this.location.env[name]) return written;
      if (bare) return (this.location.gemini ? this.optional(bare) : undefined) ?? written;
      return this.#resolve(name) ?? written;
    });
  }

  /** For an environment value or a header, where a lone `$NAME` is a variable too, unless it may be a password. */
  expandValue(text: string): string {
    const [, scheme = "", name] = LONE_BARE_NAME.exec(text) ?? [];
    if (name === undefined) return this.expand(text);
    const surelyVariable = this.location.gemini || scheme !== "" || name.includes("_");
    return scheme + (surelyVariable ? this.required(name) : (this.optional(name) ?? `$${name}`));
  }

  optional(name: string): string | undefined {
    const value = this.location.env[name];
    if (typeof value !== "string") return undefined;
    this.supplied.set(name, value);
    return value;
  }

  required(name: string): string {
    const value = this.optional(name);
    if (value === undefined) this.#missing.set(name, name);
    return value ?? "";
  }

  /** Names every unset variable at once, so that they can be mended in one go. */
  assertAllSet(): void {
    if (this.#missing.size === 0) return;
    const names = [...this.#missing.values()].join(", ");
    const which = this.#missing.size === 1 ? `variable ${names} is` : `variables ${names} are`;
    throw new EntryProblem(`the environment ${which} not set`, { variables: [...this.#missing.keys()] });
  }

  /** Undefined for a form that belongs to a shell, such as `${1}` or `${name%.txt}`. */
  #resolve(body: string): string | undefined {
    const builtIn = this.#builtIn(body);
    if (builtIn !== undefined) return builtIn;
    if (isSecret(body)) return this.#secret(body);
    if (body.startsWith("input:")) return this.#input(body.slice("input:".length));
    if (EDITOR_ONLY_FORM.test(body)) {
      throw new EntryProblem(`only an editor can supply \${${body}}; use an environment variable, as in \${NAME}`);
    }
    const [, name, fallback] = ENVIRONMENT_FORM.exec(body) ?? [];
    if (name === undefined) return undefined;
    return fallback === undefined ? this.required(name) : this.optional(name) || fallback;
  }

  #builtIn(name: string): string | undefined {
    const { workspaceFolder, home, workingFolder } = this.location;
    const values: Record<string, string> = {
      workspaceFolder,
      workspaceRoot: workspaceFolder,
      workspaceFolderBasename: basename(workspaceFolder),
      userHome: home,
      cwd: workingFolder,
      pathSeparator: sep,
      "/": sep,
    };
    return Object.hasOwn(values, name) ? values[name] : undefined;
  }

  #secret(body: string): string {
    const value = this.supplied.get(body);
    if (value === undefined) throw new EntryProblem(`\${${body}} can be used only in a server's entry`);
    return value;
  }

  #input(id: string): string {
    const name = `TOOLCADDY_INPUT_${id.toUpperCase().replace(/[^A-Z0-9]/g, "_")}`;
    const prompts = asArray(this.inputs).filter(isJsonObject);
    const value = this.optional(name) ?? prompts.find((prompt) => prompt.id === id)?.default;
    if (typeof value === "string") return value;
    this.#missing.set(name, `${name} (which stands in for the prompt \${input:${id}})`);
    return "";
  }
}
