/** From least to most dangerous. `privileged` runs arbitrary code or changes access. */
export const SAFETY_CLASSES = ["read", "write", "privileged", "destructive"] as const;
export type SafetyClass = (typeof SAFETY_CLASSES)[number];

/** The classes that a restriction on `write` also covers, unless they have a rule of their own. */
export const ABOVE_WRITE: readonly SafetyClass[] = ["privileged", "destructive"];

/** Clients ask their user's permission by tool name, so each wrapper carries only the classes that its name admits. */
export const WRAPPER_CLASSES = {
  call_read_tool: ["read"],
  call_tool: ["read", "write"],
  call_destructive_tool: SAFETY_CLASSES,
} as const satisfies Record<string, readonly SafetyClass[]>;
export type Wrapper = keyof typeof WRAPPER_CLASSES;

/** The narrowest wrapper that carries a class. */
export function wrapperFor(safety: SafetyClass): Wrapper {
  if (safety === "read") return "call_read_tool";
  return safety === "write" ? "call_tool" : "call_destructive_tool";
}
