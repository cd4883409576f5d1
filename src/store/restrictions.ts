/** What admins have restricted. It is kept apart from tools, servers and instances, so that it outlasts them. */
export interface RestrictionTables {
  restrictions: {
    workspace: string;
    source: string;
    kind: "tool" | "server" | "instance";
    /** The tool's or the instance's. Empty for the server itself. */
    id: string;
    /** JSON: the restricting keys of the metadata or the entry, as an admin last set them. */
    terms: string;
  };
}
