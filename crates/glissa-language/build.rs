//! Turns the rows in `data/` into the static tables that `src/variables.rs` and `src/builtin.rs` include.

use std::collections::BTreeMap;
use std::fmt::Write;

/// The Rust text of each table's items.
#[derive(Default)]
struct Tables {
    names: String,
    items: BTreeMap<&'static str, Vec<String>>,
    /// The members of each block.
    blocks: BTreeMap<String, String>,
    /// Every name that starts with `gl_`, and the last column of the one row that has it.
    facts: BTreeMap<String, String>,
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
    let items = rows.iter().map(|row| tables.row(row)).collect();
    tables.run("VARIABLES", items);
    write("builtin.rs", &tables.builtins(&rows));

    let mut text = format!("static NAMES: &str = {:?};\n", tables.names);
    for (table, item) in TABLES {
        let items = &tables.items[table];
        writeln!(text, "static {table}: [{item}; {}] = [{}];", items.len(), items.join(",\n")).unwrap();
    }
    write("variables.rs", &text);
}

fn write(file: &str, text: &str) {
    std::fs::write(std::path::Path::new(&std::env::var_os("OUT_DIR").unwrap()).join(file), text).unwrap();
}

/// The name in `Builtin`. The member of a structure has none.
fn variant(name: &str) -> Option<String> {
    name.strip_prefix("gl_").map(|rest| rest[..1].to_uppercase() + &rest[1..])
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
        let &[name, declaration, stages, versions, ref rest @ ..] = &columns[..] else { panic!("{row}") };
        let [extensions, facts] = [0, 1].map(|column| rest.get(column).copied().unwrap_or_default());
        if variant(name).is_some() {
            let known = self.facts.entry(name.into()).or_default();
            assert!(known.is_empty() || facts.is_empty(), "two rows have the facts of {name}");
            *known += facts;
        }
        let each = |text: &str, item: fn(&str) -> String| text.split_whitespace().map(item).collect::<Vec<_>>();
        format!(
            "BuiltinVariable {{ name: {}, builtin: {}, {}, stages: StageSet::EMPTY{}, clauses: {}, extensions: {} }}",
            self.name(name),
            variant(name).map_or("None".into(), |variant| format!("Some(Builtin::{variant})")),
            self.declaration(name, declaration),
            each(stages, stage).concat(),
            self.run("CLAUSES", each(versions, clause)),
            self.run("EXTENSIONS", each(extensions, |name| format!("Extension::{name}"))),
        )
    }

    fn declaration(&mut self, name: &str, text: &str) -> String {
        let (text, fields) = text.split_once('{').unwrap_or((text, ""));
        let (text, values) = text.split_once('=').unwrap_or((text, ""));
        let (text, dimensions) = text.split_once('[').unwrap_or((text, ""));
        let mut words: Vec<&str> = text.split_whitespace().collect();
        let base = match (words.pop().expect("a type"), words.pop_if(|word| ["block", "alias"].contains(word))) {
            (other, Some("alias")) => format!("Base::Alias(Builtin::{})", variant(other).expect("a built-in name")),
            (block, Some(_)) => {
                let has_instance = block != name;
                let block_name = self.name(block);
                format!(
                    "Base::Block {{ name: {block_name}, members: {}, has_instance: {has_instance} }}",
                    self.blocks[block]
                )
            }
            ("struct", _) => {
                let fields = fields.split(';').filter_map(|field| field.trim().split_once(' '));
                let rows = fields.map(|(ty, name)| self.row(&format!("{name} | {ty} | * | gl es"))).collect();
                format!("Base::Definition({})", self.run("MEMBERS", rows))
            }
            (name, _) if let Some(definition) = variant(name) => format!("Base::Named(Builtin::{definition})"),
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

    /// The enum `Builtin` and its table. `rows` are those of `VARIABLES`, which are sorted by name.
    fn builtins(&mut self, rows: &[&str]) -> String {
        let mut variants = String::new();
        let mut table = String::new();
        let all = std::mem::take(&mut self.facts);
        for (name, facts) in &all {
            let words = |test: fn(&&str) -> bool| facts.split_whitespace().filter(test);
            let traits: String = words(|word| word.starts_with(char::is_lowercase))
                .map(|word| format!(".union(BuiltinTraits::{})", word.to_uppercase()))
                .collect();
            let extension = self.name(words(|word| word.starts_with("SPV_")).next().unwrap_or_default());
            let mut numbers = words(|word| word.starts_with(char::is_uppercase) && !word.starts_with("SPV_"));
            let [decoration, capability] = ["BuiltIn", "Capability"]
                .map(|kind| numbers.next().map_or("None".into(), |word| format!("Some(glissa_spirv::{kind}::{word})")));
            let first = rows.partition_point(|row| row.split(' ').next() < Some(name));
            let end = rows.partition_point(|row| row.split(' ').next() <= Some(name));
            write!(variants, "{}, ", variant(name).unwrap()).unwrap();
            writeln!(
                table,
                "Facts {{ builtin: Builtin::{}, name: {}, rows: Run({first}, {end}), decoration: {decoration}, \
                 capability: {capability}, extension: {extension}, traits: BuiltinTraits::empty(){traits} }},",
                variant(name).unwrap(),
                self.name(name),
            )
            .unwrap();
        }
        format!("builtins! {{ {variants} }}\nstatic FACTS: [Facts; {}] = [{table}];", all.len())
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
    let from = from.parse().unwrap_or(0);
    let to = to.parse().unwrap_or(u16::MAX);
    let profiles = [["core", "gl"].contains(&profile), ["compat", "gl"].contains(&profile), profile == "es"];
    assert!(profiles.contains(&true), "{text}");
    let [core, compatibility, es] = profiles;
    let [vulkan, spirv] = ["vulkan", "spirv"].map(|name| target.ends_with(name).then(|| !target.starts_with('!')));
    format!(
        "Clause {{ core: {core}, compatibility: {compatibility}, es: {es}, from: {from}, to: {to}, \
         vulkan: {vulkan:?}, spirv: {spirv:?} }}"
    )
}
