//! Times glissa and naga on the shaders below a folder that both accept, from text in memory to words in memory.

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use glissa::{Compiler, Source, Stage, Target, VulkanVersion};
use naga::valid::{Capabilities, ValidationFlags, Validator};

const RUNS: usize = 20;

/// The back end needs the validator's analysis. Its checks are naga's default, and can be turned off.
fn naga_words(text: &str, stage: naga::ShaderStage, checks: ValidationFlags) -> Option<Vec<u32>> {
    let module = naga::front::glsl::Frontend::default().parse(&stage.into(), text).ok()?;
    let info = Validator::new(checks, Capabilities::all()).validate(&module).ok()?;
    naga::back::spv::write_vec(&module, &info, &Default::default(), None).ok()
}

/// The shortest of several runs, since noise only adds.
fn time<T>(work: impl Fn() -> T) -> Duration {
    let once = |_| {
        let start = Instant::now();
        black_box(work());
        start.elapsed()
    };
    (0..RUNS).map(once).min().unwrap_or_default()
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = std::env::args().nth(1).ok_or("usage: against-naga DIR")?;
    let compiler = Compiler::new().target(Target::Vulkan(VulkanVersion::V1_3));
    let (mut count, [mut ours, mut checked, mut unchecked]) = (0, [Duration::ZERO; 3]);
    for entry in walkdir::WalkDir::new(folder) {
        let path = entry?.into_path();
        let (stage, naga_stage) = match path.extension().and_then(|suffix| suffix.to_str()) {
            Some("vert") => (Stage::Vertex, naga::ShaderStage::Vertex),
            Some("frag") => (Stage::Fragment, naga::ShaderStage::Fragment),
            Some("comp") => (Stage::Compute, naga::ShaderStage::Compute),
            _ => continue,
        };
        let text = String::from_utf8_lossy(&std::fs::read(&path)?).into_owned();
        let with_glissa = || compiler.compile(&Source::new("shader", stage, &text)).ok();
        let with_naga = || naga_words(&text, naga_stage, ValidationFlags::default());
        if with_glissa().is_some() && std::panic::catch_unwind(with_naga).is_ok_and(|words| words.is_some()) {
            count += 1;
            ours += time(with_glissa);
            checked += time(with_naga);
            unchecked += time(|| naga_words(&text, naga_stage, ValidationFlags::empty()));
        }
    }
    println!("{count} shaders: glissa {ours:.1?}");
    for (name, theirs) in [("naga", checked), ("naga without its checks", unchecked)] {
        println!("{name}: {theirs:.1?}, {:.1} times as long", theirs.div_duration_f64(ours));
    }
    Ok(())
}
