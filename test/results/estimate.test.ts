import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { estimateTokens } from "../../src/calls/results/estimate.js";
import { fromRoot } from "../support/sandbox.js";
import { realCount } from "./rig.js";

const many = (make) => Array.from({ length: 200 }, (_, at) => make(at));
const hash = (at, encoding) => createHash("sha256").update(String(at)).digest(encoding);
const rows = many((id) => ({ id, name: `user-${id}`, active: id % 2 === 0, score: id / 7 }));

const SAMPLES = {
  prose: readFileSync(fromRoot("LICENSE"), "utf8"),
  markdown: readFileSync(fromRoot("docs/contributing.md"), "utf8"),
  code: readFileSync(fromRoot("src/lib/json/exact.ts"), "utf8"),
  json: JSON.stringify(rows),
  "indented JSON": JSON.stringify(rows, null, 2),
  log: many((at) => `2026-03-01T10:00:${at % 60}Z INFO GET /api/items/${at} 200 ${at * 3}ms`).join("\n"),
  hex: many((at) => hash(at, "hex")).join("\n"),
  base64: many((at) => hash(at, "base64")).join(""),
  Chinese: "服务器在处理请求时遇到了错误，请稍后重试或者联系管理员查看日志。",
  Japanese: "サーバーでエラーが発生しました。しばらくしてからもう一度お試しください。",
  Korean: "요청을 처리하는 동안 서버에서 오류가 발생했습니다. 나중에 다시 시도하십시오.",
  Russian: "При обработке запроса на сервере произошла ошибка, повторите попытку позже.",
  Arabic: "حدث خطأ في الخادم أثناء معالجة الطلب، يرجى المحاولة مرة أخرى لاحقا.",
  Hindi: "अनुरोध पर काम करते समय सर्वर में गड़बड़ी हुई, कृपया बाद में फिर से कोशिश करें।",
  Thai: "เกิดข้อผิดพลาดที่เซิร์ฟเวอร์ โปรดลองอีกครั้งในภายหลัง",
  Amharic: "ስህተት ተፈጥሯል እባክዎ ቆይተው እንደገና ይሞክሩ",
  Finnish: "Palvelimessa tapahtui virhe pyyntöä käsiteltäessä, yritä myöhemmin uudelleen.",
  emoji: many((at) => String.fromCodePoint(0x1f400 + at)).join(""),
};

test.each(Object.entries(SAMPLES))("the estimate for %s is near the true count", (_kind, text) => {
  const ratio = estimateTokens(text) / realCount(text);
  expect(ratio).toBeGreaterThan(0.8);
  expect(ratio).toBeLessThan(2);
});
