//! The flags of spirv-opt.

use glissa::{Optimization, OptimizerOptions};
use glissa_frontend::arguments::{Arguments, minor_version, number};

use crate::Failure;

/// The passes whose work is part of optimising.
const INCLUDED_PASSES: &str = "\
    ccp cfg-cleanup combine-access-chains compact-ids convert-local-access-chains eliminate-dead-branches \
    eliminate-dead-code-aggressive eliminate-dead-const eliminate-dead-functions eliminate-dead-inserts \
    eliminate-dead-variables eliminate-insert-extract eliminate-local-multi-store eliminate-local-single-block \
    eliminate-local-single-store fold-spec-const-op-composite if-conversion local-redundancy-elimination merge-blocks \
    private-to-local redundancy-elimination scalar-replacement simplify-instructions ssa-rewrite unify-const vector-dce";
/// Those that are part of optimising for speed alone.
const SPEED_PASSES: &str = "inline-entry-points-exhaustive loop-unroll";
const OTHER_PASSES: &str = "\
    amd-ext-to-khr canonicalize-ids convert-relaxed-to-half convert-to-sampled-image copy-propagate-arrays \
    descriptor-array-scalar-replacement descriptor-composite-scalar-replacement descriptor-scalar-replacement \
    eliminate-dead-input-components eliminate-dead-members fix-func-call-param fix-storage-class flatten-decorations \
    graphics-robust-access legalize-hlsl legalize-multidim-array loop-fission loop-fusion loop-invariant-code-motion \
    loop-peeling loop-peeling-threshold loop-unroll-partial loop-unswitch merge-return modify-maximal-reconvergence \
    reduce-load-size relax-float-ops remove-duplicates remove-unused-interface-variables \
    replace-desc-array-access-using-var-index replace-invalid-opcode resolve-binding-conflicts \
    split-combined-image-sampler spread-volatile-semantics strength-reduction struct-packing switch-descriptorset \
    trim-capabilities upgrade-memory-model workaround-1209 wrap-opkill";
/// Each turns off checks that glissa never makes.
const RELAXATIONS: &str = "\
    before-hlsl-legalization relax-block-layout relax-logical-pointer relax-struct-store scalar-block-layout \
    skip-block-layout uniform-buffer-standard-layout workgroup-scalar-block-layout";

#[derive(Default)]
pub struct Flags {
    pub options: OptimizerOptions,
    pub input: Option<String>,
    pub output: Option<String>,
    /// Its name, and the minor number of the last SPIR-V version that it takes.
    pub environment: Option<(String, u32)>,
    pub id_bound: Option<u32>,
    /// What to print in place of any work.
    pub notice: Option<&'static str>,
}

fn lists(names: &str, flag: &str) -> bool {
    flag.strip_prefix("--").is_some_and(|name| names.split(' ').any(|listed| listed == name))
}

impl Flags {
    pub fn parse(mut arguments: Arguments) -> Result<Flags, Failure> {
        let mut flags = Flags::default();
        let mut passes = Vec::new();
        while let Some(word) = arguments.next() {
            let (flag, joined) = word.split_once('=').map_or((&*word, None), |(flag, value)| (flag, Some(value)));
            let mut value = || joined.map_or_else(|| arguments.value(flag), |value| Ok(value.into()));
            let options = &mut flags.options;
            match (flag, joined) {
                _ if word == "-" || !word.starts_with('-') => {
                    if let Some(first) = flags.input.replace(word.clone()) {
                        return Err(format!("there can be only one input, not both `{first}` and `{word}`").into());
                    }
                }
                ("-h" | "--help", None) => flags.notice = Some(include_str!("help.txt")),
                ("--version", None) => flags.notice = Some(concat!("glissa-opt ", env!("CARGO_PKG_VERSION"), "\n")),
                ("-o", None) => flags.output = Some(value()?),
                ("-O", None) => options.goal = Some(Optimization::Speed),
                ("-Os", None) => options.goal = Some(Optimization::Size),
                ("--strip-debug", None) => options.strip_debug = true,
                ("--strip-nonsemantic" | "--strip-reflect", None) => options.strip_nonsemantic = true,
                ("--preserve-bindings", None) => options.preserve_bindings = true,
                ("--preserve-interface", None) => options.preserve_interface = true,
                ("--preserve-spec-constants", None) => options.preserve_spec_constants = true,
                ("--freeze-spec-const", None) => options.freeze_spec_constants = true,
                ("--skip-validation", None) => options.skip_validation = true,
                ("--set-spec-const-default-value", _) => options.default_values.extend(default_values(&value()?)?),
                ("--target-env", _) => flags.environment = Some(environment(value()?)?),
                ("--max-id-bound", _) => {
                    let text = value()?;
                    flags.id_bound =
                        Some(number(&text).ok_or_else(|| format!("`{flag}` needs a number, not `{text}`"))?);
                }
                (_, None) if lists(RELAXATIONS, flag) => {}
                (_, None) if lists(INCLUDED_PASSES, flag) || lists(SPEED_PASSES, flag) => passes.push(word),
                _ if [INCLUDED_PASSES, OTHER_PASSES].iter().any(|names| lists(names, flag)) => {
                    return Err(format!("`{word}` names a pass of spirv-opt that glissa-opt does not have").into());
                }
                _ => return Err(format!("`{word}` is not a flag of glissa-opt; `--help` lists them").into()),
            }
        }
        let is_left_out = |pass: &&String| match flags.options.goal {
            Some(Optimization::Speed) => false,
            Some(Optimization::Size) => lists(SPEED_PASSES, pass),
            None => true,
        };
        match passes.iter().find(is_left_out) {
            Some(pass) => Err(format!("`{pass}` cannot run alone; `-O` does its work with all the rest").into()),
            None => Ok(flags),
        }
    }
}

fn default_values(list: &str) -> Result<Vec<(u32, String)>, Failure> {
    let pair = |word: &str| {
        let pair = word.split_once(':').and_then(|(id, value)| Some((number(id)?, value.into())));
        pair.ok_or_else(|| format!("`{word}` is not a specialization constant's id and a value, as `0:64` is").into())
    };
    list.split_whitespace().map(pair).collect()
}

fn environment(name: String) -> Result<(String, u32), Failure> {
    let rows: [(&str, &[u32]); 4] = [
        ("vulkan1.", &[0, 3, 5, 6, 6]),
        ("spv1.", &[0, 1, 2, 3, 4, 5, 6]),
        ("opengl4.", &[0; 6]),
        ("vulkan1.1spv1.", &[0, 1, 2, 3, 4]),
    ];
    match rows.iter().find_map(|(prefix, versions)| minor_version(&name, prefix, versions)) {
        Some(version) => Ok((name, version)),
        None => Err(format!("`{name}` is not a target environment; `--help` lists them").into()),
    }
}
