import nodeModule from "node:module";
import { join } from "node:path";
import { cacheDir } from "../config/location.js";

/** Node has a compile cache from version 22. Its default folder is not used, since another user could put code there. */
export function useCompileCache(): void {
  const { enableCompileCache } = nodeModule as { enableCompileCache?(folder: string): unknown };
  enableCompileCache?.(join(cacheDir(), "compiled"));
}
