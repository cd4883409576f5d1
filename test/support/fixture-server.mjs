// The scripted server as a program. Its one argument is the script's file.
import { serveScript } from "./scripted-server.mjs";

serveScript(process.argv[2], process);
