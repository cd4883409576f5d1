import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { caller, gatewayWith, text } from "../calls/rig.js";
import { tool } from "../support/sandbox.js";

export const realCount = (value) => countTokens(value, { disallowedSpecial: new Set() });
export const handleOf = (result) => /^handle: (\S+)\n/.exec(result.content[0].text)[1];
export const nextOffsetOf = (result) => /Next offset: (\d+)/.exec(result.content[0].text)?.[1];

export async function resultsRig(config = {}) {
  const rig = await gatewayWith([tool("get_data")], config);
  const read = (handle, args = {}, options = {}) => rig.call("read_result", { handle, ...args }, options);
  /** The text of each reply, following the offsets that a model is told. */
  async function readAll(handle, args = {}) {
    const pieces = [];
    for (let offset = "0"; offset !== undefined; ) {
      const reply = await read(handle, { ...args, offset });
      pieces.push(reply.content[1].text);
      offset = nextOffsetOf(reply);
    }
    return pieces;
  }
  return {
    ...rig,
    read,
    readAll,
    returning: (result) => rig.call("call_read_tool", { name: "up__get_data", arguments: { result } }),
    hold: async (value) =>
      handleOf(await rig.gateway.calls.page(caller, { content: [text(value)] }, { reader: "model" })),
  };
}
