/** Matches any of the patterns whole. Only `*` is special: a glob library would also read the dots, slashes and brackets that tool names hold. */
export function wildcards(patterns: readonly string[]): RegExp {
  const sources = patterns.map((pattern) => pattern.replace(/[\\^$.+?()[\]{}|]/g, "\\$&").replace(/\*+/g, ".*"));
  return new RegExp(`^(?:${sources.join("|")})$`, "s");
}
