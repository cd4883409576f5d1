/** Strict base64. Node's own decoder skips what it can't read, and turns nearly any text into bytes. */

/** Base64 of random bytes has about half of its characters outside such runs. */
const WORDS_AND_NUMBERS = /[A-Z]?[a-z]{2,}|[\d/_-]+/g;
const MAX_PATH_LENGTH = 1024;

/** The bytes, if the text is exactly what an encoder writes for them in either alphabet, apart from padding and lines. */
export function decodeBase64(text: string): Buffer | undefined {
  const digits = text.replace(/\r?\n/g, "").replace(/==?$/, "");
  const bytes = Buffer.from(digits, "base64");
  return digits === bytes.toString(/[_-]/.test(digits) ? "base64url" : "base64").replace(/==?$/, "")
    ? bytes
    : undefined;
}

/** Whether a text that decodes is more likely a path, a word or a hex number, as "/home/me/invoice" is. */
export function readsAsText(text: string): boolean {
  if (text.length > MAX_PATH_LENGTH || !/^[\w/-]+$/.test(text)) return false;
  if (/^[\s!-~]+$/.test(Buffer.from(text, "base64").toString())) return false;
  const unexplained = text.replace(WORDS_AND_NUMBERS, "").length / text.length;
  return unexplained <= 0.1 || !/[A-Z]/.test(text) || /^(\/[A-Z]?[a-z]{2,}|[A-Z]?[a-z]{3,})\//.test(text);
}
