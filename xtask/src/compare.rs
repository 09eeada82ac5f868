//! Compiles a folder of shaders with glissa and with the compilers that it replaces, and compares bytes and time.

use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use glissa::Source;

use crate::Result;

/// The bytes of a module that name its generator.
const GENERATOR: Range<usize> = 8..12;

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

pub fn compare(folder: &Path, flags: &[&str]) -> Result<()> {
    let shaders = shaders(folder)?;
    let programs = crate::release_programs("glissa-cli")?;
    let flags = if flags.is_empty() { &["-V", "--target-env", "vulkan1.3"] } else { flags };
    let flags: Vec<String> = flags.iter().map(|&flag| flag.into()).collect();
    let pairs = [
        Pair { ours: programs.join("glissa"), theirs: &["glslang", "glslangValidator"], flags: flags.clone() },
        Pair { ours: programs.join("glissac"), theirs: &["glslc"], flags: glslc_flags(&flags) },
    ];
    let mut compared = 0;
    let mut differing = 0;
    for pair in &pairs {
        match pair.theirs.iter().find(|name| is_installed(name)) {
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

fn is_installed(program: &str) -> bool {
    !Command::new(program).arg("--version").output().is_err_and(|error| error.kind() == ErrorKind::NotFound)
}

fn shaders(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut shaders = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if path.is_file() && Source::stage_of(&path.to_string_lossy()).is_some() {
            shaders.push(path);
        }
    }
    if shaders.is_empty() {
        return Err(format!("no file below {} ends in the name of a stage, such as `.frag`", folder.display()).into());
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
    let Ok(mut module) = std::fs::read(output) else { return Ok((None, time)) };
    std::fs::remove_file(output)?;
    if let Some(generator) = module.get_mut(GENERATOR) {
        generator.fill(0);
    }
    Ok((status.success().then_some(module), time))
}
