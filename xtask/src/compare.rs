//! Compiles a folder of shaders with glissa and with the compilers that it replaces, and compares bytes and time.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::Result;

const STAGES: &str = "vert tesc tese geom frag comp rgen rint rahit rchit rmiss rcall task mesh";

/// One of our programs and its counterpart, with the flags that both get.
struct Pair {
    ours: PathBuf,
    /// The names that the counterpart may have on the PATH.
    theirs: &'static [&'static str],
    flags: Vec<String>,
}

#[derive(Default)]
struct Tally {
    identical: usize,
    both_reject: usize,
    differing: usize,
    /// Over the shaders that both accept.
    our_time: Duration,
    their_time: Duration,
}

pub fn compare(folder: &Path, flags: &[String]) -> Result<()> {
    let shaders = shaders(folder)?;
    let programs = crate::release_programs("glissa-cli")?;
    let default = ["-V", "--target-env", "vulkan1.3"].map(String::from);
    let flags = if flags.is_empty() { &default } else { flags };
    let pairs = [
        Pair { ours: programs.join("glissa"), theirs: &["glslang", "glslangValidator"], flags: flags.to_vec() },
        Pair { ours: programs.join("glissac"), theirs: &["glslc"], flags: glslc_flags(flags) },
    ];
    let (mut compared, mut differing) = (0, 0);
    for pair in &pairs {
        let is_installed = |name: &&&str| {
            !Command::new(name).arg("--version").output().is_err_and(|error| error.kind() == ErrorKind::NotFound)
        };
        match pair.theirs.iter().find(is_installed) {
            Some(theirs) => {
                compared += 1;
                differing += compare_pair(pair, theirs, &shaders)?;
            }
            None => println!("{} is not on the PATH", pair.theirs[0]),
        }
    }
    match (compared, differing) {
        (0, _) => Err("there is no compiler to compare with".into()),
        (_, 0) => Ok(()),
        _ => {
            Err("some results differ; glissa writes the bytes of glslang 16.6.0, and other versions write others"
                .into())
        }
    }
}

fn shaders(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_shader = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.trim_end_matches(".glsl")
            .rsplit_once('.')
            .is_some_and(|(_, suffix)| STAGES.split(' ').any(|stage| stage == suffix))
    };
    let mut shaders = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if path.is_file() && is_shader(&path) {
            shaders.push(path);
        }
    }
    if shaders.is_empty() {
        return Err(format!("no file below {} ends in the name of a stage ({STAGES})", folder.display()).into());
    }
    Ok(shaders)
}

/// The flags of glslang that glslc has too, in its spelling.
fn glslc_flags(flags: &[String]) -> Vec<String> {
    let translate = |flag: &String| match flag.as_str() {
        "-G" => Some("--target-env=opengl".into()),
        "--amb" => Some("-fauto-bind-uniforms".into()),
        "--aml" => Some("-fauto-map-locations".into()),
        _ if flag.starts_with("vulkan1.") => Some(format!("--target-env={flag}")),
        _ if flag.starts_with("spirv1.") => Some(format!("--target-spv={}", flag.replace("spirv", "spv"))),
        _ => (flag == "-g" || flag.starts_with("-D") || flag.starts_with("-I")).then(|| flag.clone()),
    };
    flags.iter().filter_map(translate).collect()
}

/// Prints the shaders that differ and a summary, and gives their number.
fn compare_pair(pair: &Pair, theirs: &str, shaders: &[PathBuf]) -> Result<usize> {
    let scratch = tempfile::tempdir()?;
    let output = scratch.path().join("out.spv");
    let mut tally = Tally::default();
    for shader in shaders {
        let (expected, their_time) = compile(Path::new(theirs), &pair.flags, shader, &output)?;
        let (module, our_time) = compile(&pair.ours, &pair.flags, shader, &output)?;
        if expected.is_some() && module.is_some() {
            tally.our_time += our_time;
            tally.their_time += their_time;
        }
        let difference = match (module, expected) {
            (None, None) => {
                tally.both_reject += 1;
                continue;
            }
            (Some(module), Some(expected)) if module == expected => {
                tally.identical += 1;
                continue;
            }
            (Some(_), Some(_)) => "the modules differ",
            (Some(_), None) => "only glissa accepts it",
            (None, Some(_)) => "only glissa rejects it",
        };
        tally.differing += 1;
        println!("{}: {difference}", shader.display());
    }
    let Tally { identical, both_reject, differing, our_time, their_time } = tally;
    println!("against {theirs}: {identical} identical, {both_reject} rejected by both, {differing} different");
    if !our_time.is_zero() {
        println!(
            "  {their_time:.2?} against glissa's {our_time:.2?}: {:.1} times as long",
            their_time.div_duration_f64(our_time)
        );
    }
    Ok(differing)
}

/// The module without its generator word, if the shader compiled, and the time that the process took.
fn compile(program: &Path, flags: &[String], shader: &Path, output: &Path) -> Result<(Option<Vec<u8>>, Duration)> {
    let mut command = Command::new(program);
    command.args(flags).arg(shader).arg("-o").arg(output).stdout(Stdio::null()).stderr(Stdio::null());
    let start = Instant::now();
    let status = command.status()?;
    let time = start.elapsed();
    let mut module = std::fs::read(output).ok();
    if let Some(module) = &mut module {
        module.iter_mut().skip(8).take(4).for_each(|byte| *byte = 0);
        std::fs::remove_file(output)?;
    }
    Ok((if status.success() { module } else { None }, time))
}
