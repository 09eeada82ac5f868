//! Times glissa and naga on the shaders below a folder that both accept, from text in memory to SPIR-V or WGSL in memory.

use std::error::Error;
use std::hint::black_box;
use std::time::Duration;

use cpu_time::ProcessTime;
use glissa::{Compiler, Source, Stage, Target, VulkanVersion};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

const ROUNDS: usize = 30;

struct Shader {
    text: String,
    stage: Stage,
    naga_stage: naga::ShaderStage,
}

/// A compiler and its name. It gives the length of its output, or nothing if it refuses the shader.
type Contender<'a> = (&'a str, &'a dyn Fn(&Shader) -> Option<usize>);

fn shaders_below(folder: &str) -> Result<Vec<Shader>, Box<dyn Error>> {
    let mut shaders = Vec::new();
    for entry in walkdir::WalkDir::new(folder) {
        let path = entry?.into_path();
        let (stage, naga_stage) = match path.extension().and_then(|suffix| suffix.to_str()) {
            Some("vert") => (Stage::Vertex, naga::ShaderStage::Vertex),
            Some("frag") => (Stage::Fragment, naga::ShaderStage::Fragment),
            Some("comp") => (Stage::Compute, naga::ShaderStage::Compute),
            _ => continue,
        };
        shaders.push(Shader { text: String::from_utf8_lossy(&std::fs::read(&path)?).into_owned(), stage, naga_stage });
    }
    Ok(shaders)
}

fn glissa_output(compiler: &Compiler, shader: &Shader) -> Option<glissa::Output> {
    compiler.compile(&Source::new("shader", shader.stage, &shader.text)).ok()
}

/// The back ends need the validator's analysis. Its checks are naga's default, and can be turned off.
fn naga_module(shader: &Shader, checks: ValidationFlags) -> Option<(naga::Module, ModuleInfo)> {
    let module = naga::front::glsl::Frontend::default().parse(&shader.naga_stage.into(), &shader.text).ok()?;
    let info = Validator::new(checks, Capabilities::all()).validate(&module).ok()?;
    Some((module, info))
}

fn naga_spirv(shader: &Shader, checks: ValidationFlags) -> Option<usize> {
    let (module, info) = naga_module(shader, checks)?;
    Some(naga::back::spv::write_vec(&module, &info, &Default::default(), None).ok()?.len())
}

fn naga_wgsl(shader: &Shader, checks: ValidationFlags) -> Option<usize> {
    let (module, info) = naga_module(shader, checks)?;
    Some(naga::back::wgsl::write_string(&module, &info, naga::back::wgsl::WriterFlags::empty()).ok()?.len())
}

/// The contenders take turns at compiling the shaders. Each one's shortest round counts, since noise only adds.
fn best_times(shaders: &[&Shader], contenders: &[Contender]) -> Vec<Duration> {
    let mut times = vec![Duration::MAX; contenders.len()];
    for _ in 0..ROUNDS {
        for ((_, compile), best) in contenders.iter().zip(&mut times) {
            let start = ProcessTime::now();
            for shader in shaders {
                black_box(compile(shader));
            }
            *best = start.elapsed().min(*best);
        }
    }
    times
}

fn compare(product: &str, shaders: &[Shader], contenders: &[Contender]) {
    let accepts = |shader, (_, compile): &Contender| {
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| compile(shader))).is_ok_and(|output| output.is_some())
    };
    let shaders: Vec<&Shader> =
        shaders.iter().filter(|shader| contenders.iter().all(|it| accepts(shader, it))).collect();
    // A compiler that repeats one shader finds the processor's caches and predictors trained for it.
    let repeated = |&contender| shaders.iter().map(|shader| best_times(&[shader], &[contender])[0]).sum();
    let manners = [
        ("all in a row", best_times(&shaders, contenders)),
        ("each repeated", contenders.iter().map(repeated).collect()),
    ];
    for (manner, times) in manners {
        println!("{} shaders to {product}, {manner}", shaders.len());
        for ((name, _), time) in contenders.iter().zip(&times) {
            println!("  {name}: {time:.1?}, {:.2} times as long as glissa", time.div_duration_f64(times[0]));
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let shaders = shaders_below(&std::env::args().nth(1).ok_or("usage: against-naga DIR")?)?;
    let compiler = Compiler::new().target(Target::Vulkan(VulkanVersion::V1_3));
    let spirv: [Contender; 3] = [
        ("glissa", &|shader| Some(glissa_output(&compiler, shader)?.modules().first()?.words().len())),
        ("naga", &|shader| naga_spirv(shader, ValidationFlags::default())),
        ("naga without its checks", &|shader| naga_spirv(shader, ValidationFlags::empty())),
    ];
    compare("SPIR-V", &shaders, &spirv);

    let compiler = compiler.for_wgsl();
    let wgsl: [Contender; 3] = [
        ("glissa", &|shader| Some(glissa_output(&compiler, shader)?.modules().first()?.to_wgsl().ok()?.text.len())),
        ("naga", &|shader| naga_wgsl(shader, ValidationFlags::default())),
        ("naga without its checks", &|shader| naga_wgsl(shader, ValidationFlags::empty())),
    ];
    compare("WGSL", &shaders, &wgsl);
    Ok(())
}
