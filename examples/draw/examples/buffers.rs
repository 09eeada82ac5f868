//! `cargo run --example buffers -- FILE…` runs the shaders of `cargo xtask programs` with and without optimising, and
//! compares their buffers.

use std::error::Error;

use draw::{Descriptor, Gpu};
use glissa::{Compiler, Optimization, Output, Source};

const WORDS: u32 = 256;
const INPUT_SETS: u32 = 3;

/// The words of all buffers after a run on each set of inputs.
fn run(program: &Output, optimization: Option<Optimization>) -> Result<Vec<u32>, Box<dyn Error>> {
    let mut gpu = Gpu::new()?;
    gpu.optimization = optimization;
    let mut words = Vec::new();
    for set in 0..INPUT_SETS {
        let mut buffers = Vec::new();
        for binding in 0..4 {
            let small = |index: u32| ((set * 4 + binding) * WORDS + index).pow(2).wrapping_mul(0x9e37_79b9) >> 29;
            let contents: Vec<f32> = (0..WORDS).map(|index| f32::from_bits(small(index).wrapping_sub(set))).collect();
            buffers.push(gpu.buffer(&contents)?);
        }
        let descriptors: Vec<_> = buffers.iter().copied().map(Descriptor::Buffer).collect();
        gpu.dispatch(program, &descriptors, 1)?;
        for buffer in buffers {
            words.extend(gpu.read(buffer)?.into_iter().map(f32::to_bits));
        }
    }
    Ok(words)
}

fn main() -> Result<(), Box<dyn Error>> {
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
