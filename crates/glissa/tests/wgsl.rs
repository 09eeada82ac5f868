//! The WGSL of the shaders in `wgsl/`, and what is refused. `.ci/integration webgpu` gives the same shaders to Dawn, and
//! runs those that have a line `// Right:`. Run with `UPDATE_EXPECT=1` to renew the `.wgsl` files.

use std::path::Path;

use glissa::wgsl::BindingKind;
use glissa::{Compiler, Module, Optimization, Source, Stage, Target, VulkanVersion};

fn compiler() -> Compiler {
    Compiler::shaderc().target(Target::Vulkan(VulkanVersion::V1_2)).for_wgsl()
}

fn module_of(name: &str) -> Module {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/wgsl").join(name);
    compiler().compile(&Source::from_file(&path).unwrap()).unwrap().modules()[0].clone()
}

#[test]
fn the_text_is_as_recorded() {
    for name in ["constants.comp", "flow.comp", "functions.comp", "sharing.comp", "skin.vert", "textures.frag"] {
        let module = module_of(name);
        expect_test::expect_file![format!("wgsl/{name}.wgsl")].assert_eq(&module.to_wgsl().unwrap().text);
        compiler().optimize(&module, Optimization::Speed).unwrap().to_wgsl().unwrap();
    }
}

#[test]
fn added_bindings_follow_the_rule() {
    let bindings = module_of("textures.frag").to_wgsl().unwrap().bindings;
    assert_eq!(bindings.iter().map(|it| it.binding).collect::<Vec<_>>(), [0, 1, 2, 3, 4, 5, 6, 499, 500, 501, 504]);
    assert_eq!(bindings[7].kind, BindingKind::Buffer { ty: "read-only-storage", min_binding_size: 8 });
    assert_eq!(bindings[9].kind, BindingKind::Sampler { ty: "comparison" });
}

#[test]
fn what_webgpu_lacks_is_an_error_at_its_line() {
    for (declarations, statement, words) in [
        (
            "layout(binding = 1) uniform sampler2D maps[2];",
            "x = textureLod(maps[0], vec2(0), 0).x;",
            "arrays of textures",
        ),
        ("", "x = float(double(x) * 0.1lf);", "64-bit floats"),
        ("layout(binding = 1) uniform writeonly image2D to;", "imageStore(to, ivec2(0), vec4(0));", "format"),
        ("layout(binding = 1, r32ui) uniform uimage2D to;", "imageAtomicAdd(to, ivec2(0), 1u);", "on images"),
        ("layout(binding = 0) uniform Same { float y; };", "x = y;", "both need binding 0"),
        ("", "if (x > 0.0) barrier();", "whole workgroup"),
        ("", "for (int i = 0; i < 4; i++) { barrier(); if (gl_LocalInvocationID.x == i) break; }", "whole workgroup"),
        ("uint n; void wait() { barrier(); }", "n = 1; if (n > 0) wait();", "whole workgroup"),
        ("", "memoryBarrierBuffer();", "memory barrier"),
    ] {
        let text = format!(
            "#version 450\nlayout(binding = 0) buffer B {{ float x; }}; {declarations}\nvoid main() {{\n{statement}\n}}"
        );
        let output = compiler().compile(&Source::new("a.comp", Stage::Compute, text)).unwrap();
        let message = output.refusal(&output.modules()[0].to_wgsl().unwrap_err());
        assert!(message.text().contains(words), "{message}");
        assert_eq!(message.location().unwrap().line, 4, "{message}");
    }
}

#[test]
fn deep_nesting_is_refused_and_long_chains_are_cut() {
    let wgsl = |body: String| {
        let text = format!("#version 450\nlayout(binding = 0) buffer B {{ float x; }};\nvoid main() {{ {body} }}");
        compiler().compile(&Source::new("a.comp", Stage::Compute, text)).unwrap().modules()[0].to_wgsl()
    };
    assert!(wgsl("if (x > 0.0) ".repeat(200) + "x = 1.0;").unwrap_err().message.contains("deep"));
    let text = wgsl(format!("x = x{};", " + x".repeat(5000))).unwrap().text;
    assert!(text.lines().all(|line| line.len() < 200));
}

#[test]
fn a_damaged_module_is_an_error_and_no_panic() {
    let words = module_of("flow.comp").words().to_vec();
    let is_refused = |index: usize| {
        let mut changed = words.clone();
        changed[index] ^= 1 << (index % 3);
        Module::from_words(changed).to_wgsl().is_err()
    };
    assert!((0..words.len()).step_by(7).filter(|&index| is_refused(index)).count() > 50);
}
