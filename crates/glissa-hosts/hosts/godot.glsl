// A .glsl file that Godot 4 imports for its RenderingDevice.
//@ rules: vulkan
//@ marker vert: #[vertex]
//@ marker tesc: #[tesselation_control]
//@ marker tese: #[tesselation_evaluation]
//@ marker frag: #[fragment]
//@ marker comp: #[compute]
//@ marker none: #[versions]
//@ ignored line: #VERSION_DEFINES
