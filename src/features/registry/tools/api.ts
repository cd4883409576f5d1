export type { WrittenTool } from "./commit.js";
export type { Precondition, ToolRegistry } from "./registry.js";
