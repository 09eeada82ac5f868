//! Checks that modules compute what their shaders say. The generator works out each value as it writes the expression,
//! by the specification and with no code of the compiler. So there are no loops, and each function has one call.

mod calls;
mod expressions;
mod layout;
mod places;
mod program;
mod types;

use std::ops::Range;
use std::path::Path;

use glissa::{Compiler, DebugInfo, Optimization, Source, Stage, Target, VulkanVersion};
use program::Program;

use crate::Result;

pub fn run(folder: &Path, seeds: Range<u64>) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    let count = seeds.end - seeds.start;
    let mut failed = 0;
    for seed in seeds {
        let program = Program::new(seed);
        let path = folder.join(format!("{seed}.comp"));
        std::fs::write(&path, &program.text)?;
        if let Err(error) = check(&program, seed) {
            println!("{}: {error}", path.display());
            failed += 1;
        }
    }
    println!("{} of {count} give the expected bytes", count - failed);
    if failed == 0 { Ok(()) } else { Err("some do not".into()) }
}

fn check(program: &Program, seed: u64) -> Result<()> {
    let version = [VulkanVersion::V1_1, VulkanVersion::V1_2, VulkanVersion::V1_3][seed as usize % 3];
    let debug_info = if seed.is_multiple_of(8) { DebugInfo::NonSemantic } else { DebugInfo::Names };
    let compiler = Compiler::new().target(Target::Vulkan(version)).debug_info(debug_info);
    let output = compiler.compile(&Source::new("a.comp", Stage::Compute, &program.text))?;
    let plain = &output.modules()[0];
    for (module, how) in [(plain, "plain"), (&compiler.optimize(plain, Optimization::Speed)?, "optimised")] {
        let fault = |what: String| format!("{how}, for Vulkan 1.{}: {what}", version as u8);
        let mut stores = glissa_interpret::stores(module.words(), &program.specialized).map_err(fault)?;
        for expected in &program.results {
            // Each byte is taken out, so that what is left at the end is a store that nothing explains.
            let mut take = |offset: usize| stores.remove(&(expected.binding, offset as u64)).flatten();
            let mut offsets = (expected.offset..expected.offset + expected.size).rev();
            let bits = offsets.try_fold(0, |high, offset| Some(high << 8 | u64::from(take(offset)?)));
            if bits != Some(expected.bits) {
                let name = &expected.name;
                let offset = expected.offset;
                let wanted = expected.bits;
                return Err(fault(format!("{name}, at {offset}, is {bits:x?} and not {wanted:x}")).into());
            }
        }
        if let Some((place, _)) = stores.first_key_value() {
            return Err(fault(format!("it stores to padding, at {place:?}")).into());
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn random_programs_give_the_results_that_the_specification_fixes() {
        super::run(tempfile::tempdir().unwrap().path(), 0..150).unwrap();
    }
}
