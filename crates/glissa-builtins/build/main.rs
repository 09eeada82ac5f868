//! Compiles `functions/*.def` into the static tables that `src/tables.rs` describes.

mod notation;

use std::collections::BTreeMap;
use std::path::Path;

/// The size of the hash table of names. It is mostly empty, so that a search for a name that is not there ends soon.
const SLOTS: usize = 2048;

/// Rust expressions, each kept once.
#[derive(Default)]
struct Table(Vec<String>);

impl Table {
    fn index(&mut self, item: String) -> usize {
        self.0.iter().position(|known| *known == item).unwrap_or_else(|| {
            self.0.push(item);
            self.0.len() - 1
        })
    }

    /// A run of items, as a `Run`.
    fn run(&mut self, items: &[String]) -> String {
        let known = if items.is_empty() { Some(0) } else { self.0.windows(items.len()).position(|run| run == items) };
        let start = known.unwrap_or_else(|| {
            self.0.extend_from_slice(items);
            self.0.len() - items.len()
        });
        format!("Run({start}, {})", items.len())
    }

    fn source(&self, name: &str, ty: &str) -> String {
        format!("pub static {name}: [{ty}; {}] = [\n{}\n];\n", self.0.len(), self.0.join(",\n"))
    }
}

#[derive(Default)]
struct Tables {
    text: String,
    sets: BTreeMap<String, Vec<String>>,
    /// Each function's rows.
    families: BTreeMap<String, Vec<String>>,
    conditions: Table,
    extensions: Table,
    patterns: Table,
    lowerings: Table,
}

/// The lines that hold until the next blank one.
#[derive(Default)]
struct Paragraph<'a> {
    visible: &'a str,
    needs: &'a str,
    with: &'a str,
    /// Names and lowerings that wait for signatures.
    functions: Vec<(&'a str, &'a str)>,
    /// Those functions have had a signature, so the next `fn` line starts a new group.
    has_signatures: bool,
}

impl Tables {
    /// Gives the place of a text in `TEXT`, and adds it if it is new.
    fn text(&mut self, text: &str) -> String {
        let start = self.text.find(text).unwrap_or_else(|| {
            self.text += text;
            self.text.len() - text.len()
        });
        format!("Run({start}, {})", text.len())
    }

    fn line<'a>(&mut self, line: &'a str, paragraph: &mut Paragraph<'a>) {
        match line.split_once(' ').unwrap_or((line, "")) {
            ("", _) => *paragraph = Paragraph::default(),
            ("#" | "set", _) => {}
            ("in", rest) => paragraph.visible = rest,
            ("needs", rest) => paragraph.needs = rest,
            ("with", rest) => paragraph.with = rest,
            ("fn", rest) => {
                let (head, lowering) = rest.split_once(" = ").unwrap_or_else(|| panic!("no lowering: {line}"));
                if std::mem::take(&mut paragraph.has_signatures) {
                    paragraph.functions.clear();
                }
                match head.find('(') {
                    Some(open) => self.row(&head[..open], &head[open..], lowering, paragraph),
                    None => paragraph.functions.push((head, lowering)),
                }
            }
            _ => {
                assert!(line.starts_with('(') && !paragraph.functions.is_empty(), "stray line: {line}");
                paragraph.has_signatures = true;
                for &(name, lowering) in &paragraph.functions {
                    self.row(name, line, lowering, paragraph);
                }
            }
        }
    }

    fn row(&mut self, name: &str, signature: &str, lowering: &str, paragraph: &Paragraph) {
        let (needs, needed_in) = paragraph.needs.split_once(" in ").unwrap_or((paragraph.needs, ""));
        let needs: Vec<String> = needs.split_whitespace().map(|name| format!("Extension::{name}")).collect();
        let needs = self.extensions.run(&needs);
        let visible = self.conditions.index(notation::condition(paragraph.visible));
        let needed_in = self.conditions.index(notation::condition(needed_in));
        let lowering = self.lowering(lowering, signature, paragraph.with);
        let lowering = self.lowerings.index(lowering);
        let signature = self.signature(signature);
        let function = variant(name);
        self.families.entry(name.into()).or_default().push(format!(
            "Row {{ function: BuiltinFunction::{function}, visible: {visible}, needs: {needs}, needed_in: {needed_in}, lowering: {lowering}, {signature} }}"
        ));
    }

    fn source(mut self) -> String {
        let mut rows = Table::default();
        let mut families = Table::default();
        // An open-addressed hash table of family numbers, plus one.
        let mut slots = vec![0; SLOTS];
        let mut variants = String::new();
        for (name, family) in std::mem::take(&mut self.families) {
            let mut slot = hash(&name) % slots.len();
            while slots[slot] != 0 {
                slot = (slot + 1) % slots.len();
            }
            let text = self.text(&name);
            let own_rows = format!("Run({}, {})", rows.0.len(), family.len());
            families.0.push(format!("Family {{ name: {text}, rows: {own_rows} }}"));
            variants += &(variant(&name) + ", ");
            slots[slot] = families.0.len();
            rows.0.extend(family);
        }
        let mut out = format!("const TEXT: &str = {:?};\npub static SLOTS: [u16; {SLOTS}] = {slots:?};\n", self.text);
        out += &format!("functions! {{ {variants} }}\n");
        for (table, name, ty) in [
            (&families, "FAMILIES", "Family"),
            (&rows, "ROWS", "Row"),
            (&self.conditions, "CONDITIONS", "[Clause; 2]"),
            (&self.extensions, "EXTENSIONS", "Extension"),
            (&self.patterns, "PATTERNS", "Pattern"),
            (&self.lowerings, "LOWERINGS", "Lowering"),
        ] {
            out += &table.source(name, ty);
        }
        out
    }
}

/// The name in `BuiltinFunction`.
fn variant(name: &str) -> String {
    name[..1].to_uppercase() + &name[1..]
}

include!("../src/hash.rs");

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=functions");
    let mut paths =
        std::fs::read_dir("functions")?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "def"));
    paths.sort();
    let files = paths.iter().map(std::fs::read_to_string).collect::<std::io::Result<Vec<_>>>()?;
    let mut tables = Tables::default();
    // A set may be used in a file before its own.
    for line in files.iter().flat_map(|file| file.lines()) {
        if let Some((name, list)) = line.strip_prefix("set ").and_then(|rest| rest.split_once(" = ")) {
            tables.sets.insert(name.into(), list.split_whitespace().map(String::from).collect());
        }
    }
    for file in &files {
        let mut paragraph = Paragraph::default();
        for line in file.lines() {
            tables.line(line.trim(), &mut paragraph);
        }
    }
    let out = std::env::var_os("OUT_DIR").ok_or(std::io::ErrorKind::NotFound)?;
    std::fs::write(Path::new(&out).join("tables.rs"), tables.source())
}
