export type { RegisteredServers as Roster } from "./servers/registered-servers.js";
