export { argumentsError } from "./validate.js";
