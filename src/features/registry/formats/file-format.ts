export const FILE_FORMATS = ["json", "jsonl", "yaml"] as const;
export type FileFormat = (typeof FILE_FORMATS)[number];

export function formatOfFile(file: string): FileFormat | undefined {
  if (/\.ya?ml$/i.test(file)) return "yaml";
  if (/\.(?:jsonl|ndjson)$/i.test(file)) return "jsonl";
  return /\.jsonc?$/i.test(file) ? "json" : undefined;
}
