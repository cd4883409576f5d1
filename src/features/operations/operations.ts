export type { GatewayStatus } from "../health/health.js";
