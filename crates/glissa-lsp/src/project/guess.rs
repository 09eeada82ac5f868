//! Guesses the builds of a shader that its project states none for.
//!
//! The guess goes by evidence, and never by which build has the fewest errors: a typo must not change it.

use std::path::Path;

use glissa::{Compiler, Host, Limits, Profile, Source, Stage, Target, VulkanVersion};
use glissa_frontend::builds::Build;
use glissa_hosts::Evidence;

use super::facts::{Api, Mention};
use super::graph::{File, FileId, Graph, stage_by_name};
use super::{Recipe, Settings};

/// Words that only one stage has, from the most telling.
const STAGE_WORDS: [(Stage, &str); 11] = [
    (Stage::Mesh, "SetMeshOutputsEXT gl_MeshVerticesEXT gl_MeshVerticesNV"),
    (Stage::Task, "EmitMeshTasksEXT gl_TaskCountNV"),
    (Stage::Intersect, "reportIntersectionEXT"),
    (Stage::AnyHit, "ignoreIntersectionEXT terminateRayEXT"),
    (Stage::ClosestHit, "hitAttributeEXT gl_HitTEXT"),
    (Stage::Geometry, "EmitVertex EndPrimitive max_vertices"),
    (Stage::TessEvaluation, "gl_TessCoord"),
    (Stage::TessControl, "gl_out gl_TessLevelOuter"),
    (Stage::Compute, "local_size_x local_size_x_id gl_GlobalInvocationID gl_LocalInvocationID gl_WorkGroupID"),
    (Stage::Fragment, "gl_FragColor gl_FragData gl_FragCoord gl_FragDepth gl_FrontFacing gl_PointCoord discard"),
    (Stage::Vertex, "gl_Position gl_PointSize gl_VertexID gl_VertexIndex attribute"),
];

/// A shader without `#version` is read in the latest version, unless it declares a name that this has made a keyword.
const LATER_KEYWORDS: [(u16, Profile, &str); 2] = [
    (120, Profile::None, "filter common partition active flat smooth noperspective"),
    (330, Profile::Compatibility, "sample patch subroutine precise shared buffer resource coherent restrict readonly"),
];

/// A shader, with the files that it may include.
struct Shader<'a> {
    graph: &'a Graph,
    id: FileId,
    files: Vec<FileId>,
    text: &'a [u8],
}

impl Evidence for Shader<'_> {
    fn path(&self) -> &Path {
        &self.graph[self.id].path
    }

    fn text(&self) -> &[u8] {
        self.text
    }

    fn has_version(&self) -> bool {
        self.version().is_some()
    }

    fn defines(&self, name: &str) -> bool {
        self.mention(name) == Some(Mention::Definition)
    }

    fn lacks(&self, name: &str) -> bool {
        self.mention(name) == Some(Mention::Use)
    }

    fn includes(&self, name: &str) -> bool {
        self.graph[self.id].facts.includes.iter().any(|it| it == name)
    }

    fn exists(&self, path: &Path) -> bool {
        path.exists()
    }
}

impl Shader<'_> {
    fn mention(&self, word: &str) -> Option<Mention> {
        self.graph.mention(&self.files, word)
    }

    fn version(&self) -> Option<u16> {
        self.graph[self.id].facts.version
    }

    fn api(&self, stages: &[(Stage, Option<&str>)]) -> Api {
        let all = || self.files.iter().map(|&id| &self.graph[id].facts);
        let shows = |api| all().any(|facts| facts.api == Some(api));
        if shows(Api::Vulkan) || stages.iter().any(|stage| !is_opengl_stage(stage.0)) {
            Api::Vulkan
        } else if shows(Api::OpenGl)
            || self.version().is_some_and(|version| (330..420).contains(&version) || version < 310)
        {
            Api::OpenGl
        } else {
            let is_plain = self.version().is_none() || all().any(|facts| facts.lacks_layouts);
            self.graph.usual_api(self.id).unwrap_or(if is_plain { Api::OpenGl } else { Api::Vulkan })
        }
    }

    /// Each stage that the file holds, with the macro that selects it.
    fn stages(&self) -> Vec<(Stage, Option<&str>)> {
        let File { path, facts, .. } = &self.graph[self.id];
        let name = Source::name_of(path);
        let suffix = name.strip_suffix(".glsl").unwrap_or(&name).rsplit_once('.').map(|(_, suffix)| suffix);
        if let Some(stage) = suffix.and_then(glissa_hosts::stage_of_suffix) {
            return vec![(stage, None)];
        }
        let mut macros: Vec<_> = facts.stage_macros.iter().map(|(stage, name)| (*stage, Some(&**name))).collect();
        macros.retain(|it| it.1.is_some_and(|name| self.mention(name) < Some(Mention::Declaration)));
        macros.sort_by_key(|it| it.0);
        macros.dedup_by_key(|it| it.0);
        if macros.len() > 1 {
            return macros;
        }
        let by_words = |files: &[FileId]| {
            let is_used = |word| self.graph.mention(files, word) == Some(Mention::Use);
            STAGE_WORDS.iter().find(|row| row.1.split(' ').any(is_used)).map(|row| row.0)
        };
        // `vertex_lighting.glsl` may be a library for any stage.
        let by_name = || if self.defines("main") { stage_by_name(path) } else { None };
        let stage = by_words(&[self.id]).or_else(by_name).or_else(|| by_words(&self.files));
        vec![(stage.unwrap_or(Stage::Fragment), None)]
    }
}

fn is_opengl_stage(stage: Stage) -> bool {
    stage <= Stage::Compute
}

/// One build for each stage that the file holds.
pub fn guess(graph: &Graph, id: FileId, text: &[u8], settings: &Settings, hosts: &[glissa_hosts::Host]) -> Vec<Recipe> {
    let shader = Shader { graph, id, files: graph.with_includes([id]), text };
    let path = &*graph[id].path;

    // The host, or else the API.
    let recognised = || hosts.iter().find(|host| host.recognises(&shader)).map(|host| &*host.name);
    let mut stages = shader.stages();
    let host_name = settings.host.as_deref().or_else(recognised);
    let host_name = host_name.or_else(|| (shader.api(&stages) == Api::OpenGl).then_some("opengl"));
    let (mut compiler, mut command) = match host_name.and_then(Host::named) {
        Some(host) => {
            let command = format!("glissa --host {}", host.name());
            (Compiler::new().target(Target::Glsl).hint_wording(|_| None).host(host), command)
        }
        None => for_vulkan(&shader, settings),
    };

    // The stages, the version and the include folders.
    let host = hosts.iter().find(|host| Some(&*host.name) == host_name);
    if let Some(marked) = host.map(|host| host.stages(text)).filter(|stages| !stages.is_empty()) {
        stages = marked.into_iter().map(|stage| (stage, None)).collect();
    }
    let clashes = |words: &str| words.split(' ').any(|word| shader.mention(word) >= Some(Mention::Declaration));
    if let Some(&(version, profile, _)) =
        LATER_KEYWORDS.iter().find(|row| host_name == Some("opengl") && clashes(row.2))
    {
        compiler = compiler.default_version(version, profile);
    }
    let folders = graph.include_folders(&shader.files);
    command.extend(folders.iter().map(|folder| format!(" -I{}", Source::name_of(folder))));
    compiler = compiler.include_files(folders);

    // Whether it is a shader, a library, or a header that lacks its shader.
    let has_entry_point = host.is_some_and(|host| host.entry_points().any(|name| shader.defines(name)));
    let needs_version = host.is_some_and(|host| host.version.is_none()) && settings.preamble.is_none();
    let is_stray_header = needs_version && shader.files.iter().all(|&id| graph[id].facts.version.is_none());
    if is_stray_header {
        let profile = if host.is_some_and(|host| host.rules == glissa_hosts::Rules::Vulkan) {
            Profile::Core
        } else {
            Profile::Compatibility
        };
        compiler = compiler.default_version(460, profile);
    }
    let recipe = |(stage, name): (Stage, Option<&str>)| {
        let mut compiler = compiler.clone();
        if let Some(name) = name {
            compiler = compiler.define(name, "1");
        }
        // `#pragma shader_stage` is left to the compiler.
        let stage = shader.mention("shader_stage").is_none().then_some(stage);
        let is_linked = has_entry_point || shader.defines("main");
        let build = Build { compiler, path: path.into(), stage, is_linked, settings: Default::default() };
        Recipe { build, command: command.clone(), origin: None, needs_entry_point: has_entry_point, is_stray_header }
    };
    stages.into_iter().map(recipe).collect()
}

fn for_vulkan(shader: &Shader, settings: &Settings) -> (Compiler, String) {
    let mut compiler = Compiler::shaderc()
        .target(Target::Vulkan(VulkanVersion::V1_3))
        .limits(Limits::default())
        .hint_wording(glissa_frontend::hints::for_glslc);
    let mut command = "glslc --target-env=vulkan1.3".to_owned();
    if shader.version().is_none() {
        compiler = compiler.default_version(460, Profile::Core);
        if settings.preamble.is_none() {
            command += " -std=460core";
        }
    }
    (compiler, command)
}
