// Shows the Markdown that hover gives: paragraphs, fenced code, inline code, links and escapes.

import { element } from "./dom";

/** Only the compiler's own text has links and code: in a comment of the shader, their marks are escaped. */
function inline(text: string): (Node | string)[] {
  const pieces = text.matchAll(/\\(.)|`([^`]+)`|\[([^\]]+)\]\((https:[^)]+)\)|[^][^\\`[]*/g);
  return Array.from(pieces, ([plain, escaped, code, words, href]) => {
    if (code) return element("code", "", code);
    if (href) return Object.assign(element("a", "", words), { href, target: "_blank", rel: "noreferrer" });
    return escaped ?? plain;
  });
}

export function fromMarkdown(markdown: string): HTMLElement {
  const blocks = markdown.matchAll(/(`{3,})glsl\n([^]*?)\n\1|(\S[^]*?)(?=\n\n|$)/g);
  const shown = Array.from(blocks, ([, , code, text]) =>
    code === undefined ? element("p", "", ...inline(text)) : element("pre", "", code),
  );
  return element("div", "help", ...shown);
}
