const OTHER = "(other)";

/** Gives the first `most` names their own label, and the rest one between them. */
export function boundedLabel(most: number): (name: string) => string {
  const seen = new Set<string>();
  return (name) => {
    if (seen.size < most) seen.add(name);
    return seen.has(name) ? name : OTHER;
  };
}
