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
    rows.sort_by_key(|row| name_of(row));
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

fn name_of(row: &str) -> &str {
    row.split(' ').next().unwrap_or_default()
}

fn capitalized(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..]
}

/// The name in `Builtin`. The member of a structure has none.
fn variant(name: &str) -> Option<String> {
    name.strip_prefix("gl_").map(capitalized)
}

impl Tables {
    /// Appends items to a table, and gives their place.
    fn run(&mut self, table: &'static str, items: Vec<String>) -> String {
        let all = self.items.entry(table).or_default();
        let start = all.len();
        all.extend(items);
        format!("Run({start}, {})", all.len())
    }

    /// Gives the place of a text in `NAMES`, and adds it if it is new.
    fn name(&mut self, name: &str) -> String {
        let start = self.names.find(name).unwrap_or_else(|| {
            self.names += name;
            self.names.len() - name.len()
        });
        format!("Run({start}, {})", start + name.len())
    }

    /// A `BuiltinVariable`.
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

    /// The fields of a `BuiltinVariable` that come from its second column.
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
        let word = |word: &&str| format!("BuiltinWord::{}", capitalized(word));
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
            let variant = variant(name).expect("a built-in name");
            let facts = self.fields_of_facts(facts);
            let first = rows.partition_point(|row| name_of(row) < name);
            let end = rows.partition_point(|row| name_of(row) <= name);
            let name = self.name(name);
            variants += &format!("{variant}, ");
            table += &format!(
                "Facts {{ builtin: Builtin::{variant}, name: {name}, rows: Run({first}, {end}), {facts} }},\n"
            );
        }
        format!("builtins! {{ {variants} }}\nstatic FACTS: [Facts; {}] = [{table}];", all.len())
    }

    /// The fields of a `Facts` that come from a row's last column.
    fn fields_of_facts(&mut self, column: &str) -> String {
        let mut traits = String::new();
        let mut extension = "";
        let mut enumerants = Vec::new();
        for word in column.split_whitespace() {
            if word.starts_with("SPV_") {
                extension = word;
            } else if word.starts_with(char::is_lowercase) {
                traits += &format!(".union(BuiltinTraits::{})", word.to_uppercase());
            } else {
                enumerants.push(word);
            }
        }
        assert!(enumerants.len() <= 2, "more than a `BuiltIn` and a capability: {column}");
        let enumerant = |kind, word: Option<&&str>| {
            word.map_or("None".into(), |word| format!("Some(glissa_spirv::{kind}::{word})"))
        };
        format!(
            "decoration: {}, capability: {}, extension: {}, traits: BuiltinTraits::empty(){traits}",
            enumerant("BuiltIn", enumerants.first()),
            enumerant("Capability", enumerants.get(1)),
            self.name(extension),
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

/// A `Clause`, from a text such as `gl:140-410/!vulkan`.
fn clause(text: &str) -> String {
    let (text, target) = text.split_once('/').unwrap_or((text, ""));
    let (profile, range) = text.split_once(':').unwrap_or((text, "-"));
    let (from, to) = range.split_once('-').expect(text);
    let from = if from.is_empty() { 0 } else { from.parse().expect(text) };
    let to = if to.is_empty() { u16::MAX } else { to.parse().expect(text) };
    let core = matches!(profile, "core" | "gl");
    let compatibility = matches!(profile, "compat" | "gl");
    let es = profile == "es";
    assert!(core || compatibility || es, "unknown profile: {text}");
    let (vulkan, spirv) = match target {
        "" => (None, None),
        "vulkan" | "!vulkan" => (Some(target == "vulkan"), None),
        "spirv" | "!spirv" => (None, Some(target == "spirv")),
        _ => panic!("unknown target: {target}"),
    };
    format!(
        "Clause {{ core: {core}, compatibility: {compatibility}, es: {es}, from: {from}, to: {to}, \
         vulkan: {vulkan:?}, spirv: {spirv:?} }}"
    )
}
