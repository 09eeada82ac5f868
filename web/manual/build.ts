// Writes the README, and each page that it leads to, as HTML beside the playground.

import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { posix } from "node:path";
import { Marked, type Token } from "marked";
import { gfmHeadingId } from "marked-gfm-heading-id";

// From `web`, where npm runs it.
const ROOT = "..";
const OUTPUT = "playground/dist/manual";

/** By their paths from the root. The set grows as links are met. */
const pages = new Set(["README.md"]);

const toHtml = (path: string) => path.replace(/\.md(?=#|$)/, ".html");

/** Makes a link or an image of `page` work in the output. */
function follow(page: string, token: Token): void {
  if ((token.type !== "link" && token.type !== "image") || /^(\w+:|#)/.test(token.href)) return;
  const file = posix.join(posix.dirname(page), token.href.split("#")[0]);
  if (token.type === "image") {
    cpSync(`${ROOT}/${file}`, `${OUTPUT}/${file}`);
  } else if (file.endsWith(".md")) {
    pages.add(file);
    token.href = toHtml(token.href);
  } else {
    // The source code is not served, so only the link's words stay.
    Object.assign(token, { type: "text" });
  }
}

for (const page of pages) {
  const markdown = readFileSync(`${ROOT}/${page}`, "utf8");
  const body = new Marked(gfmHeadingId(), { walkTokens: (token) => follow(page, token) }).parse(markdown);
  const playground = posix.relative(posix.dirname(`manual/${page}`), ".");
  const html = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>glissa: ${page}</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="${playground}/style.css">
<body class="manual">
<nav><a href="${playground}/manual/README.html">Manual</a> · <a href="${playground}/">Playground</a></nav>
${body}`;
  mkdirSync(posix.dirname(`${OUTPUT}/${page}`), { recursive: true });
  writeFileSync(`${OUTPUT}/${toHtml(page)}`, html);
}
