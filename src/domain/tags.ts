/** Tags are paths: `dev/git` is under `dev`. Case is ignored wherever two are compared. */

import { z } from "zod";
import { isJsonObject } from "../lib/json/values.js";
import type { ToolDefinition } from "./tool.js";

const MAX_TAG_LENGTH = 200;
/** A star is a wildcard in a rule, and a comma separates tags on the command line. */
const isPart = (part: string) => part !== "" && part === part.trim() && !/[*,\p{Cc}]/u.test(part);

export const tagSchema = z
  .string()
  .max(MAX_TAG_LENGTH)
  .refine(
    (tag) => tag.split("/").every(isPart),
    'expected a tag such as dev/git: no part of it empty or edged with spaces, and no "*" or ","',
  );

/** Whether a tag is `parent`, or anywhere below it. */
export const isUnder = (tag: string, parent: string): boolean =>
  `${tag}/`.toLowerCase().startsWith(`${parent}/`.toLowerCase());

/** The key of a definition's `_meta` under which its source groups it. */
export const LISTED_TAGS = "toolcaddy/tags";

const asPath = (tag: string) =>
  tag
    .toLowerCase()
    .split("/")
    .map((part) => part.match(/[^\s,*]+/g)?.join("-"))
    .filter(Boolean)
    .join("/");

/** Rights can be given by tag, so those that a source chooses stay under its own name. */
export function listedTags(server: string, { _meta }: ToolDefinition): string[] {
  const tags = isJsonObject(_meta) ? _meta[LISTED_TAGS] : undefined;
  if (!Array.isArray(tags)) return [];
  return tags
    .flatMap((tag) => (typeof tag === "string" ? `${server}/${asPath(tag)}` : []))
    .filter((tag) => tagSchema.safeParse(tag).success);
}
