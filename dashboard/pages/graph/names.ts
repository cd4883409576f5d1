/** Names in SVG, which neither wraps text nor cuts it. */
import { spellOut } from "../../../src/lib/text.js";

let ruler: CanvasRenderingContext2D | null | undefined;

/** At the size that graph.css draws names in. */
export function widthOf(text: string, bold = false): number {
  ruler ??= document.createElement("canvas").getContext("2d");
  if (!ruler) return 0;
  ruler.font = `${bold ? 600 : 400} 13px ${getComputedStyle(document.body).fontFamily}`;
  return Math.ceil(ruler.measureText(text).width);
}

/** Cut in the middle, since the names on one server often differ only at their ends. */
export function fitted(name: string, width: number, bold = false): string {
  const letters = [...spellOut(name)];
  let text = letters.join("");
  for (let kept = Math.min(letters.length - 1, 80); kept > 3 && widthOf(text, bold) > width; kept--) {
    const head = Math.floor(kept / 2);
    text = `${letters.slice(0, head).join("")}…${letters.slice(head - kept).join("")}`;
  }
  return text;
}
