import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Me, Status } from "../../src/operations/status.js";

/** Who is signed in, and for an admin, the gateway's status, which the shell keeps fresh. */
export const GatewayContext = createContext({} as { me: Me; status?: Status });
export const useGateway = () => useContext(GatewayContext);
