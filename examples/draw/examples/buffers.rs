//! `cargo run --example buffers -- FILE…` runs the shaders of `cargo xtask programs` with and without optimising, and
//! compares their buffers. With `--hashes` first, it prints a hash of each shader's buffers, for `webgpu.mjs`.

use std::error::Error;

use draw::{Descriptor, Gpu};
use glissa::{Compiler, Optimization, Output, Source};

const WORDS: u32 = 2048;
const INPUT_SETS: u32 = 3;

/// Small integers, which make conditions go both ways. In the last set, no two words are equal.
fn contents(set: u32, binding: u32) -> Vec<f32> {
    let numbers = (0..WORDS).map(|index| (set * 4 + binding) * WORDS + index);
    let small = |number: u32| f32::from_bits((number.pow(2).wrapping_mul(0x9e37_79b9) >> 29).wrapping_sub(set));
    numbers.map(|number| if set == INPUT_SETS - 1 { number as f32 } else { small(number) }).collect()
}

/// The words of all buffers after a run on each set of inputs.
fn run(program: &Output, optimization: Option<Optimization>) -> Result<Vec<u32>, Box<dyn Error>> {
    let mut gpu = Gpu::new()?;
    gpu.optimization = optimization;
    let mut words = Vec::new();
    for set in 0..INPUT_SETS {
        let mut buffers = Vec::new();
        for binding in 0..4 {
            buffers.push(gpu.buffer(&contents(set, binding))?);
        }
        let descriptors: Vec<_> = buffers.iter().copied().map(Descriptor::Buffer).collect();
        gpu.dispatch(program, &descriptors, 1)?;
        for buffer in buffers {
            words.extend(gpu.read(buffer)?.into_iter().map(f32::to_bits));
        }
    }
    Ok(words)
}

fn print_hash(path: &str) -> Result<(), Box<dyn Error>> {
    let program = Compiler::new().compile(&Source::from_file(path)?)?;
    let mix = |hash: u32, word: &u32| (hash.rotate_left(5) ^ word).wrapping_mul(0x0100_0193);
    println!("{} {path}", run(&program, None)?.iter().fold(0x811c_9dc5, mix));
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    if std::env::args().nth(1).is_some_and(|first| first == "--hashes") {
        return std::env::args().skip(2).try_for_each(|path| print_hash(&path));
    }
    let (mut same, mut different) = (0, 0);
    for path in std::env::args().skip(1) {
        let program = Compiler::new().compile(&Source::from_file(&path)?)?;
        let plain = run(&program, None)?;
        for goal in [Optimization::Speed, Optimization::Size] {
            if run(&program, Some(goal))? == plain {
                same += 1;
            } else {
                println!("{path}: the buffers differ when it is optimised for {goal:?}");
                different += 1;
            }
        }
    }
    println!("{same} optimised modules gave the same buffers, and {different} did not");
    if same > 0 && different == 0 { Ok(()) } else { Err("the check failed".into()) }
}
