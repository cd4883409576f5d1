import type { ServerConfig } from "../config/config.js";
import type { SafetyClass } from "../domain/safety-class.js";
import type { Tool } from "../domain/tool.js";

/** What a decision is about: a tool, or a stand-in for one. */
export type Subject = Pick<
  Tool,
  | "id"
  | "server"
  | "name"
  | "domain"
  | "tags"
  | "safety"
  | "scopes"
  | "sensitivity"
  | "status"
  | "statusReason"
  | "appOnly"
  | "reach"
>;

/**
 * Stands for what has only its server's labels: prompts and resources, or a tool not yet listed. Its name is a star
 * by default, so `github__*` covers it and `github__get_*` doesn't.
 */
export function standIn(owner: ServerConfig, safety: SafetyClass = "read", name = "*"): Subject {
  const { name: server, domain, tags, scopes, sensitivity } = owner;
  return { id: `${server}__${name}`, server, name, domain, tags, scopes, sensitivity, safety, status: "active" };
}

/** An id that was cut or altered ends in a hash, so a rule may also spell out the two names that it stands for. */
export function isNamedBy(pattern: RegExp, { id, server, name }: Subject): boolean {
  return pattern.test(id) || (id.at(-9) === "-" && pattern.test(`${server}__${name}`));
}
