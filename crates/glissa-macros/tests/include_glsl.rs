//! The macro gives what the library gives at run time.

use glissa::{Compiler, Optimization, Source, Target, VulkanVersion};
use glissa_macros::include_glsl;

#[test]
fn the_words_are_those_of_the_library() {
    const WORDS: &[u32] = include_glsl!("tests/shaders/tint.frag", define = "GAIN=2.0", target = "vulkan1.2",);
    let compiler = Compiler::shaderc().define("GAIN", "2.0").target(Target::Vulkan(VulkanVersion::V1_2));
    let source = Source::from_file("tests/shaders/tint.frag").unwrap();
    assert_eq!(WORDS, compiler.include_files(["."]).compile(&source).unwrap().words());
}

#[test]
fn it_can_optimise() {
    let compiler = Compiler::shaderc().define("GAIN", "2.0").include_files(["."]);
    let output = compiler.compile(&Source::from_file("tests/shaders/tint.frag").unwrap()).unwrap();
    let optimized = compiler.optimize(&output.modules()[0], Optimization::Size).unwrap();
    assert_eq!(include_glsl!("tests/shaders/tint.frag", define = "GAIN=2.0", optimize = "size"), optimized.words());
    assert!(optimized.words().len() < output.words().len());
}

#[test]
fn another_macro_can_pass_the_path() {
    macro_rules! shader {
        ($path:expr) => {
            include_glsl!($path, define = "GAIN=1.0", target = "spirv1.3")
        };
    }
    assert_eq!(shader!("tests/shaders/tint.frag")[1], 0x0001_0300);
}
