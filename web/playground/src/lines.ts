// Which rows of a module's text come from which line of the shader.

const OP = { line: 8, function: 54, functionEnd: 56, label: 248, noLine: 317 };
const HEADER_WORDS = 5;

/** After `#line`, a module has other numbers than the editor. An unknown pragma in its place changes nothing. */
export function withoutLineDirectives(source: string): string {
  return source.replace(/^([ \t]*#[ \t]*)line\b/gm, "$1pragma line");
}

/** The instructions from the first function on, without the `OpLine`s that give them their lines. */
function body(words: Uint32Array): { opcode: number; line?: number }[] {
  const found = [];
  let line: number | undefined;
  for (let at = HEADER_WORDS; at < words.length; at += words[at] >>> 16) {
    const opcode = words[at] & 0xffff;
    if (opcode === OP.line) line = words[at + 2];
    else if (opcode === OP.noLine) line = undefined;
    else if (found.length > 0 || opcode === OP.function) {
      found.push({ opcode, line: opcode === OP.label || opcode === OP.functionEnd ? undefined : line });
    }
  }
  return found;
}

/**
 * `text` shows `words`, which have no lines. `withLines` is the same shader compiled with them: its ids differ, but
 * its functions have the same instructions. If they do not, no row is claimed for any line.
 */
export function rowsByLine(text: string, words: Uint32Array, withLines: Uint32Array): Map<number, number[]> {
  const [shown, placed] = [body(words), body(withLines)];
  const rows = new Map<number, number[]>();
  if (shown.length !== placed.length || shown.some((it, index) => it.opcode !== placed[index].opcode)) return rows;
  // The functions end the text, with a row for each instruction. The listing adds one for each case of a switch.
  const texts = text.trimEnd().split("\n");
  for (let row = texts.length, index = placed.length - 1; row > 0 && index >= 0; row--) {
    const { line } = placed[index];
    if (line !== undefined) {
      if (!rows.has(line)) rows.set(line, []);
      rows.get(line)?.push(row);
    }
    if (!/^\s*case /.test(texts[row - 1])) index--;
  }
  rows.forEach((list) => list.reverse());
  return rows;
}
