//! Turns the rows in `data/` into the static tables that `src/variables.rs` includes.

use std::collections::BTreeMap;
use std::fmt::Write;

/// The Rust text of each table's items.
#[derive(Default)]
struct Tables {
    names: String,
    items: BTreeMap<&'static str, Vec<String>>,
    /// The members of each block.
    blocks: BTreeMap<String, String>,
}

const TABLES: [(&str, &str); 6] = [
    ("VARIABLES", "BuiltinVariable"),
    ("MEMBERS", "BuiltinVariable"),
    ("WORDS", "BuiltinWord"),
    ("NUMBERS", "BuiltinNumber"),
    ("CLAUSES", "Clause"),
    ("EXTENSIONS", "Extension"),
];

fn main() {
    println!("cargo::rerun-if-changed=data");
    let mut tables = Tables::default();
    for section in format!("\n{}", include_str!("data/members.txt")).split("\n[").skip(1) {
        let (block, rows) = section.split_once(']').expect("a heading ends with `]`");
        let rows = rows.trim().lines().map(|row| tables.row(row)).collect();
        let members = tables.run("MEMBERS", rows);
        tables.blocks.insert(block.into(), members);
    }
    let mut rows: Vec<&str> = include_str!("data/variables.txt").lines().collect();
    rows.sort_by_key(|row| row.split(' ').next());
    let rows = rows.iter().map(|row| tables.row(row)).collect();
    tables.run("VARIABLES", rows);

    let mut text = format!("static NAMES: &str = {:?};\n", tables.names);
    for (table, item) in TABLES {
        let items = &tables.items[table];
        writeln!(text, "static {table}: [{item}; {}] = [{}];", items.len(), items.join(",\n")).unwrap();
    }
    std::fs::write(std::path::Path::new(&std::env::var_os("OUT_DIR").unwrap()).join("variables.rs"), text).unwrap();
}

impl Tables {
    /// Appends items to a table, and gives their place.
    fn run(&mut self, table: &'static str, items: Vec<String>) -> String {
        let all = self.items.entry(table).or_default();
        let start = all.len();
        all.extend(items);
        format!("Run({start}, {})", all.len())
    }

    fn name(&mut self, name: &str) -> String {
        let start = self.names.find(name).unwrap_or_else(|| {
            self.names += name;
            self.names.len() - name.len()
        });
        format!("Run({start}, {})", start + name.len())
    }

    fn row(&mut self, row: &str) -> String {
        let columns: Vec<&str> = row.split('|').map(str::trim).collect();
        let &[name, declaration, stages, versions, ref extensions @ ..] = &columns[..] else { panic!("{row}") };
        let each = |text: &str, item: fn(&str) -> String| text.split_whitespace().map(item).collect::<Vec<_>>();
        format!(
            "BuiltinVariable {{ name: {}, {}, stages: StageSet::EMPTY{}, clauses: {}, extensions: {} }}",
            self.name(name),
            self.declaration(declaration),
            each(stages, stage).concat(),
            self.run("CLAUSES", each(versions, clause)),
            self.run("EXTENSIONS", each(&extensions.concat(), |name| format!("Extension::{name}"))),
        )
    }

    fn declaration(&mut self, text: &str) -> String {
        let (text, fields) = text.split_once('{').unwrap_or((text, ""));
        let (text, values) = text.split_once('=').unwrap_or((text, ""));
        let (text, dimensions) = text.split_once('[').unwrap_or((text, ""));
        let mut words: Vec<&str> = text.split_whitespace().collect();
        let base = match (words.pop().expect("a type"), words.pop_if(|word| *word == "block")) {
            (block, Some(_)) => format!("Base::Block({}, {})", self.name(block), self.blocks[block]),
            ("struct", _) => {
                let fields = fields.split(';').filter_map(|field| field.trim().split_once(' '));
                let rows = fields.map(|(ty, name)| self.row(&format!("{name} | {ty} | * | gl es"))).collect();
                format!("Base::Definition({})", self.run("MEMBERS", rows))
            }
            (name, _) if name.starts_with("gl_") => format!("Base::Named({})", self.name(name)),
            (keyword, _) => format!("Base::Basic(BasicType::{})", basic_type(keyword)),
        };
        let word = |word: &&str| format!("BuiltinWord::{}{}", word[..1].to_uppercase(), &word[1..]);
        let dimensions = dimensions.split('[').filter_map(|size| size.trim().strip_suffix(']'));
        format!(
            "words: {}, base: {base}, dimensions: {}, values: {}",
            self.run("WORDS", words.iter().map(word).collect()),
            self.run("NUMBERS", dimensions.map(number).collect()),
            self.run("NUMBERS", values.split_whitespace().map(number).collect()),
        )
    }
}

fn basic_type(keyword: &str) -> String {
    let scalar = |name| match name {
        "bool" => "Scalar::Bool",
        "int" | "i" => "Scalar::I32",
        "uint" | "u" => "Scalar::U32",
        "uint64_t" => "Scalar::U64",
        "float" | "" => "Scalar::F32",
        _ => panic!("no built-in variable has had the type `{keyword}` yet"),
    };
    if let Some((prefix, size)) = keyword.split_once("vec") {
        format!("Vector({}, {size})", scalar(prefix))
    } else if let Some(sizes) = keyword.strip_prefix("mat") {
        let (columns, rows) = sizes.split_once('x').unwrap_or((sizes, sizes));
        format!("Matrix(Scalar::F32, {columns}, {rows})")
    } else {
        format!("Scalar({})", scalar(keyword))
    }
}

fn number(text: &str) -> String {
    match text {
        "" => "BuiltinNumber::Open".into(),
        "false" => "BuiltinNumber::Literal(0)".into(),
        _ if text.parse::<i64>().is_ok() => format!("BuiltinNumber::Literal({text})"),
        limit => format!("BuiltinNumber::Limit(Limit::{limit})"),
    }
}

fn stage(word: &str) -> String {
    // In the order of `Stage::ALL`.
    let mut suffixes = "vert tesc tese geom frag comp rgen rint rahit rchit rmiss rcall task mesh".split(' ');
    match word {
        "*" => ".union(StageSet::ALL)".into(),
        "ray" => ".union(StageSet::RAY_TRACING)".into(),
        _ => format!(".with(Stage::ALL[{}])", suffixes.position(|suffix| suffix == word).expect(word)),
    }
}

fn clause(text: &str) -> String {
    let (text, target) = text.split_once('/').unwrap_or((text, ""));
    let (profile, range) = text.split_once(':').unwrap_or((text, "-"));
    let (from, to) = range.split_once('-').expect(text);
    let (from, to) = (from.parse().unwrap_or(0), to.parse().unwrap_or(u16::MAX));
    let profiles = [["core", "gl"].contains(&profile), ["compat", "gl"].contains(&profile), profile == "es"];
    assert!(profiles.contains(&true), "{text}");
    let [core, compatibility, es] = profiles;
    let [vulkan, spirv] = ["vulkan", "spirv"].map(|name| target.ends_with(name).then(|| !target.starts_with('!')));
    format!(
        "Clause {{ core: {core}, compatibility: {compatibility}, es: {es}, from: {from}, to: {to}, \
         vulkan: {vulkan:?}, spirv: {spirv:?} }}"
    )
}
