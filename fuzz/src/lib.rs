//! Reads a fuzzer's bytes as options and a shader.

use glissa::{Compiler, DebugInfo, Error, Included, Output, Source, Stage, Style, Switch, Target, VulkanVersion};

const TARGETS: [Target; 4] =
    [Target::Vulkan(VulkanVersion::V1_3), Target::Vulkan(VulkanVersion::V1_0), Target::OpenGl, Target::Glsl];
const DEBUG_INFO: [DebugInfo; 4] =
    [DebugInfo::Names, DebugInfo::Stripped, DebugInfo::Lines, DebugInfo::NonSemanticWithSource];
const SWITCHES: [Switch; 8] = [
    Switch::RelaxedVulkan,
    Switch::RelaxedErrors,
    Switch::Legacy,
    Switch::InvertY,
    Switch::KeepUncalled,
    Switch::NoLink,
    Switch::OptimizeIo,
    Switch::AutoSampledTextures,
];

/// The first byte is the stage, the second the target and debug information, and the third has a bit for each switch.
/// The rest is the shader. What follows a zero byte in it is both a second shader and the text of every include.
pub fn case(data: &[u8]) -> Option<(Compiler, Vec<Source>)> {
    let (&[stage, mode, switches], rest) = data.split_first_chunk()?;
    let stages = [stage % 16, stage / 16].map(|number| Stage::ALL[usize::from(number) % Stage::ALL.len()]);
    let texts: Vec<&[u8]> = rest.splitn(2, |&byte| byte == 0).collect();
    let included: std::sync::Arc<[u8]> = texts.get(1).copied().unwrap_or_default().into();
    let compiler = Compiler::new()
        .target(TARGETS[usize::from(mode % 4)])
        .debug_info(DEBUG_INFO[usize::from(mode / 4 % 4)])
        .enable(Switch::AutoBindings)
        .enable(Switch::AutoLocations)
        .includer(move |request| Ok(Included { name: request.name.into(), text: included.clone() }));
    let compiler =
        (0..).zip(SWITCHES).fold(compiler, |compiler, (bit, switch)| compiler.set(switch, switches >> bit & 1 == 1));
    let sources = stages.into_iter().zip(texts).map(|(stage, text)| Source::new("fuzz", stage, text)).collect();
    Some((compiler, sources))
}

/// Renders the first few messages, which is slow beside compiling.
pub fn render_messages(result: &Result<Output, Error>) {
    let messages = result.as_ref().map_or_else(Error::messages, Output::warnings);
    for message in messages.iter().take(2).chain(messages.last()) {
        std::hint::black_box((message.render(Style::default()), message.labels(), message.edits()));
    }
}
