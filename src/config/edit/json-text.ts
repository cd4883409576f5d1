/**
 * Edits to JSON with comments that touch only their own key. jsonc-parser's `modify` takes neighbouring comments too.
 */
import { createScanner, type Node, parseTree } from "jsonc-parser";
import type { KeyPath } from "../document.js";

const endOf = ({ offset, length }: Node) => offset + length;
const splice = (text: string, from: number, to: number, insert = "") => text.slice(0, from) + insert + text.slice(to);
const lineBefore = (text: string, at: number) => text.slice(text.lastIndexOf("\n", at - 1) + 1, at);
const indentAt = (text: string, at: number) => /^[ \t]*/.exec(lineBefore(text, at))?.[0] ?? "";

/** The last value at the path, which is the one in use when a key is repeated. */
function nodeAt(text: string, path: KeyPath): Node | undefined {
  const valuesOf = (node: Node, key: PropertyKey) =>
    node.type === "object"
      ? (node.children ?? []).flatMap(({ children: [name, value] = [] }) => (name?.value === key && value) || [])
      : [];
  const root = parseTree(text, [], { allowTrailingComma: true });
  return path.reduce<Node[]>((nodes, key) => nodes.flatMap((node) => valuesOf(node, key)), root ? [root] : []).at(-1);
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

function addMember(text: string, object: Node, key: string, value: unknown): string {
  const last = object.children?.at(-1);
  const close = endOf(object) - 1;
  const name = JSON.stringify(key);
  if (last && !text.slice(object.offset, close).includes("\n")) {
    return splice(text, endOf(last), endOf(last), `, ${name}: ${JSON.stringify(value)}`);
  }
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const outer = indentAt(text, object.offset);
  const indent = last && lineBefore(text, last.offset).trim() === "" ? indentAt(text, last.offset) : outer + step;
  const trailingComma = last !== undefined && commaAfter(text, last) !== undefined;
  const lines = `\n${name}: ${JSON.stringify(value, null, step)}${trailingComma ? "," : ""}`;
  const at = text.slice(0, close).trimEnd().length;
  const beforeClose = text.slice(at, close).includes("\n") ? text.slice(at, close) : eol + outer;
  const added = splice(text, at, close, lines.replaceAll("\n", eol + indent) + beforeClose);
  return last && !trailingComma ? splice(added, endOf(last), endOf(last), ",") : added;
}

export function hasKey(text: string, path: KeyPath): boolean {
  return nodeAt(text, path) !== undefined;
}

/** Sets a key, creating any missing objects on its path. */
export function setKey(text: string, path: KeyPath, value: unknown): string {
  const present = nodeAt(text, path);
  if (present) return splice(text, present.offset, endOf(present), JSON.stringify(value));
  const [parentPath, key] = [path.slice(0, -1), String(path.at(-1))];
  const parent = nodeAt(text, parentPath);
  return parent?.type === "object" ? addMember(text, parent, key, value) : setKey(text, parentPath, { [key]: value });
}

function removeMember(text: string, member: Node): string {
  const comma = commaAfter(text, member);
  let rest = splice(comma === undefined ? text : splice(text, comma, comma + 1), member.offset, endOf(member));
  const before = lineBefore(rest, member.offset);
  const after = /^[ \t]*(\r?\n)?/.exec(rest.slice(member.offset)) as RegExpExecArray;
  if (before.trim() === "") {
    rest = splice(rest, member.offset - (after[1] ? before.length : 0), member.offset + after[0].length);
  } else rest = splice(rest, member.offset - (before.length - before.trimEnd().length), member.offset);
  const previous = comma === undefined ? member.parent?.children?.at(-2) : undefined;
  const spare = previous && commaAfter(rest, previous);
  return spare === undefined ? rest : splice(rest, spare, spare + 1);
}

/** Removes a key and every repeat of it, since an earlier repeat would otherwise come into use. */
export function removeKey(text: string, path: KeyPath): string {
  const member = nodeAt(text, path)?.parent;
  return member ? removeKey(removeMember(text, member), path) : text;
}
