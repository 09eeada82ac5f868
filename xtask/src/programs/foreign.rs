//! Gives the module of a random program what other compilers write and GLSL cannot say: promises not to overflow,
//! modes of float arithmetic, and vectors of one component.

use std::collections::HashMap;

use crate::dice::Dice;

const FLOAT_ARITHMETIC: [&str; 5] = ["OpFAdd", "OpFSub", "OpFMul", "OpFDiv", "OpVectorTimesScalar"];

struct Editor {
    random: fastrand::Rng,
    /// The capabilities and extensions that the edits need.
    requirements: Vec<&'static str>,
    decorations: String,
}

impl Dice for Editor {
    fn random(&mut self) -> &mut fastrand::Rng {
        &mut self.random
    }
}

/// `assembly` is that of a module for Vulkan 1.2 or later. One seed always gives the same edits.
pub fn edit(assembly: &str, seed: u64) -> String {
    let mut editor =
        Editor { random: fastrand::Rng::with_seed(seed), requirements: Vec::new(), decorations: String::new() };
    let mut lines: Vec<String> = assembly.lines().map(|line| line.trim().to_owned()).collect();
    editor.promise_no_overflow(&lines);
    match editor.below(3) {
        0 => editor.state_fast_math(&lines),
        1 => editor.flush_subnormals(&mut lines),
        _ => editor.wrap_scalars(&mut lines),
    }
    insert_before(&mut lines, "OpType", &editor.decorations);
    for requirement in editor.requirements {
        let successor = if requirement.starts_with("OpCapability") { "OpCapability" } else { "OpExtInstImport" };
        insert_before(&mut lines, successor, requirement);
    }
    lines.join("\n")
}

/// Puts text before the first line whose opcode starts with `opcode`.
fn insert_before(lines: &mut Vec<String>, opcode: &str, text: &str) {
    let is_first = |line: &String| line.split(' ').take(3).any(|word| word.starts_with(opcode));
    lines.insert(lines.iter().position(is_first).unwrap_or(0), text.into());
}

fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

impl Editor {
    /// Decorates the subtractions that the generator has put behind a test.
    fn promise_no_overflow(&mut self, lines: &[String]) {
        let mut loaded_from = HashMap::new();
        for line in lines {
            match words(line)[..] {
                [id, "=", "OpLoad", _, pointer] => _ = loaded_from.insert(id, pointer),
                [id, "=", "OpISub", _, left, _]
                    if loaded_from.get(left).is_some_and(|it| it.starts_with("%unwrapped")) =>
                {
                    self.decorations += &format!("OpDecorate {id} NoUnsignedWrap\n");
                }
                _ => {}
            }
        }
    }

    fn state_fast_math(&mut self, lines: &[String]) {
        self.requirements.extend(["OpCapability FloatControls2", "OpExtension \"SPV_KHR_float_controls2\""]);
        let is_precise = |id: &str| lines.contains(&format!("OpDecorate {id} NoContraction"));
        for line in lines {
            if let [id, "=", opcode, ..] = words(line)[..]
                && FLOAT_ARITHMETIC.contains(&opcode)
                && self.one_in(2)
                && !is_precise(id)
            {
                self.decorations += &format!("OpDecorate {id} FPFastMathMode None\n");
            }
        }
    }

    fn flush_subnormals(&mut self, lines: &mut Vec<String>) {
        self.requirements.push("OpCapability DenormFlushToZero");
        insert_before(lines, "OpExecutionMode", "OpExecutionMode %main DenormFlushToZero 32");
    }

    /// Makes a vector of one component from a scalar that goes into a larger vector.
    fn wrap_scalars(&mut self, lines: &mut Vec<String>) {
        self.requirements.extend(["OpCapability LongVectorEXT", "OpExtension \"SPV_EXT_long_vector\""]);
        // The type and the number of the components of each vector type.
        let mut vectors: HashMap<String, (String, usize)> = HashMap::new();
        let mut wrapped_types = Vec::new();
        for line in lines.iter_mut() {
            match words(line)[..] {
                [id, "=", "OpTypeVector", component, count] => {
                    vectors.insert(id.into(), (component.into(), count.parse().unwrap_or(0)));
                }
                [id, "=", "OpCompositeConstruct", ty, ref parts @ ..]
                    if let Some((component, count)) = vectors.get(ty)
                        && *count == parts.len() =>
                {
                    let mut parts = parts.to_vec();
                    let single = format!("{id}_single");
                    let place = self.below(parts.len());
                    let scalar = std::mem::replace(&mut parts[place], &single);
                    wrapped_types.push(format!("{component}_single = OpTypeVector {component} 1"));
                    *line = format!(
                        "{single} = OpCompositeConstruct {component}_single {scalar}\n{id} = OpCompositeConstruct {ty} {}",
                        parts.join(" ")
                    );
                }
                _ => {}
            }
        }
        wrapped_types.sort();
        wrapped_types.dedup();
        insert_before(lines, "OpFunction", &wrapped_types.join("\n"));
    }
}
