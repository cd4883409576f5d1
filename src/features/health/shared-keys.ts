export * from "../workspace/shared-keys.js";
