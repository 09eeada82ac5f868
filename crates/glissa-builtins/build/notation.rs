//! Turns the parts of a line, as `functions/README.md` describes them, into Rust expressions.

use crate::Tables;

/// In the order of `Stage`.
const STAGES: &str = "vert tesc tese geom frag comp rgen rint rahit rchit rmiss rcall task mesh";
/// In the order of their bits in `src/tables.rs`.
const TARGETS: &str = "plain vulkan opengl relaxed";

fn position(list: &str, word: &str) -> Option<usize> {
    list.split(' ').position(|known| known == word)
}

pub fn condition(text: &str) -> String {
    let (first, second) = text.split_once('|').unwrap_or((text, text));
    format!("[{}, {}]", clause(first), clause(second))
}

fn clause(text: &str) -> String {
    let text = if text.is_empty() { "glsl 110 es 100" } else { text };
    let mut versions = [None; 3];
    let mut stages = 0u16;
    let mut targets = 0u8;
    let mut words = text.split_whitespace();
    while let Some(word) = words.next() {
        if let Some(profile) = position("glsl compatibility es", word) {
            let range = words.next().unwrap_or_else(|| panic!("no version: {text}"));
            versions[profile] = Some(range.split_once('-').unwrap_or((range, "999")));
        } else if let Some(stage) = position(STAGES, word) {
            stages |= 1 << stage;
        } else {
            targets |= 1 << position(TARGETS, word).unwrap_or_else(|| panic!("unknown word {word}: {text}"));
        }
    }
    let [core, compatibility, es] = versions;
    // A profile that is not named gets an empty range.
    let versions = [core, compatibility.or(core), es]
        .map(|range| range.map_or("(1, 0)".into(), |(low, high)| format!("({low}, {high})")));
    let stages = if stages == 0 { !0 } else { stages };
    let targets = if targets == 0 { !0 } else { targets };
    format!("Clause {{ versions: [{}], stages: {stages}, targets: {targets} }}", versions.join(", "))
}

fn scalar(word: &str) -> Option<String> {
    let variant = match word {
        "bool" => "Bool",
        "int" => "I32",
        "uint" => "U32",
        "float" => "F32",
        "double" => "F64",
        "mxint8" => "MxInt8",
        _ => {
            position("i8 u8 i16 u16 i64 u64 f16 bf16 e5m2 e4m3 e2m1 e2m3 e3m2 ue8m0", word)?;
            &word.to_uppercase()
        }
    };
    Some(format!("Scalar::{variant}"))
}

fn size(text: &str) -> String {
    if matches!(text, "N" | "M") { format!("Size::{text}") } else { format!("Size::Fixed({text})") }
}

const EFFECTS: [&str; 4] = ["reads", "writes", "orders", "convergent"];

impl Tables {
    /// The fields of a `Row` that come from its signature.
    pub fn signature(&mut self, text: &str) -> String {
        let (parameters, rest) = text[1..].split_once(')').unwrap_or_else(|| panic!("no `)`: {text}"));
        let (rest, sizes) = rest.split_once("N:").unwrap_or((rest, "1"));
        let (result, scalars) = rest.split_once("T:").unwrap_or((rest, "float"));
        let arity = match parameters {
            "*" => "Shaped",
            _ if parameters.ends_with("...") => "Variadic",
            _ => "Fixed",
        };
        let parameters = parameters.split(',').map(str::trim).filter(|word| !matches!(*word, "" | "*" | "..."));
        let result = result.trim().strip_prefix("-> ").unwrap_or("void");
        let patterns: Vec<String> = [result].into_iter().chain(parameters).map(|text| self.pattern(text)).collect();
        // The place of a character in this text is its bit in `Row::sizes`.
        let sizes: u32 = sizes.trim().chars().map(|size| 1 << "01234LC".find(size).expect("a size")).sum();
        let mut always = String::new();
        let mut dated = String::new();
        let mut words: Vec<&str> = scalars.split_whitespace().collect();
        while let Some(word) = words.pop() {
            if let Some(set) = self.sets.get(word) {
                words.extend(set.iter().map(String::as_str));
                continue;
            }
            let mask = if word.ends_with('+') { &mut dated } else { &mut always };
            let scalar = scalar(word.trim_end_matches('+')).unwrap_or_else(|| panic!("unknown type {word}: {text}"));
            *mask += &format!("{scalar}, ");
        }
        let patterns = self.patterns.run(&patterns);
        format!(
            "arity: Arity::{arity}, patterns: {patterns}, scalars: mask(&[{always}]), dated_scalars: mask(&[{dated}]), sizes: {sizes}"
        )
    }

    /// A `Pattern`, from a text such as `out highp T^N`.
    fn pattern(&mut self, text: &str) -> String {
        let words: Vec<&str> = text.split_whitespace().collect();
        let choose = |options: &[(&str, &'static str)], default| {
            options.iter().find(|option| words.contains(&option.0)).map_or(default, |option| option.1)
        };
        let direction = choose(&[("out", "Out"), ("inout", "InOut")], "In");
        let precision = choose(&[("highp", "High"), ("mediump", "Medium"), ("lowp", "Low")], "None");
        let constant = words.contains(&"const");
        let pointer = words.contains(&"ref");
        let ty = words[words.len() - 1];
        let (ty, array) = match ty.trim_end_matches(']').split_once('[') {
            None => (ty, "No".into()),
            Some((ty, "")) => (ty, "Any".into()),
            Some((ty, length)) => (ty, format!("Of({length})")),
        };
        let (base, shape) = ty.split_once('^').unwrap_or((ty, "1"));
        let component =
            if base == "T" { Some("None".into()) } else { scalar(base).map(|name| format!("Some({name})")) };
        let shape = match (component, shape.split_once('x')) {
            (Some(component), Some((columns, rows))) => {
                format!("Matrix({component}, {}, {})", size(columns), size(rows))
            }
            (Some(component), None) => format!("Vector({component}, {})", size(shape)),
            _ if base == "void" => "Void".into(),
            _ if base == "any" => "Any".into(),
            _ if base == "function" => "Function".into(),
            _ if base.starts_with('#') => format!("Argument({})", &base[1..]),
            _ => format!("Named({})", self.text(base)),
        };
        format!(
            "Pattern {{ shape: Shape::{shape}, array: Array::{array}, direction: Direction::{direction}, \
             precision: Precision::{precision}, constant: {constant}, pointer: {pointer} }}"
        )
    }

    /// A `Lowering`, from the text after a function's `=` and the paragraph's `with` line.
    pub fn lowering(&mut self, text: &str, signature: &str, with: &str) -> String {
        let (form, rest) = text.split_once(' ').unwrap_or((text, ""));
        let (flags, instructions): (Vec<&str>, Vec<&str>) =
            rest.split_whitespace().partition(|word| word.starts_with(|c: char| c.is_ascii_lowercase()));
        let (mut effects, traits): (Vec<&str>, Vec<&str>) = flags.into_iter().partition(|word| EFFECTS.contains(word));
        if signature.contains("out ") || traits.contains(&"stores") || traits.contains(&"sparse") || form == "Footprint"
        {
            effects.push("outputs");
        }
        let (extensions, capabilities): (Vec<&str>, Vec<&str>) =
            with.split_whitespace().partition(|word| word.starts_with("SPV_"));
        assert!(capabilities.len() <= 2, "more than two capabilities: {with}");
        let capabilities =
            [0, 1].map(|index| capabilities.get(index).map_or("0".into(), |name| format!("Capability::{name}")));
        format!(
            "Lowering {{ form: Form::{form}, codes: [{}], effects: {}, traits: {}, capabilities: [{}], extensions: {} }}",
            codes(form, &instructions).join(", "),
            union("Effects", &effects),
            union("Traits", &traits),
            capabilities.join(", "),
            self.text(&extensions.join(" "))
        )
    }
}

/// The codes for floats, signed integers, unsigned integers and booleans.
fn codes(form: &str, instructions: &[&str]) -> [String; 4] {
    let words = match *instructions {
        [] => ["0"; 4],
        [all] => [all; 4],
        // Bitwise instructions come as a pair: one for integers of both signs, one for booleans.
        [bitwise, logical] if logical.contains("Logical") => [bitwise, bitwise, bitwise, logical],
        [float, rest] => [float, rest, rest, rest],
        [float, signed, rest] => [float, signed, rest, rest],
        [float, signed, unsigned, boolean] => [float, signed, unsigned, boolean],
        _ => panic!("more than four instructions: {instructions:?}"),
    };
    let is_of_set = form == "Glsl" || form.starts_with("Amd");
    words.map(|word| match word {
        _ if word.starts_with("Op::") => format!("{word}.0 as u32"),
        _ if word.contains("::") || word.parse::<u32>().is_ok() => word.into(),
        _ if is_of_set => format!("glissa_spirv::{form}::{word}"),
        _ => format!("Op::{word}.0 as u32"),
    })
}

/// The flags of a type, by their names in lower case.
fn union(ty: &str, words: &[&str]) -> String {
    let flags: String = words.iter().map(|word| format!(".union({ty}::{})", word.to_uppercase())).collect();
    format!("{ty}::empty(){flags}")
}
