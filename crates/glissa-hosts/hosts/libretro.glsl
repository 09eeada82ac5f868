// A .slang shader of RetroArch.
//@ rules: vulkan
//@ stages: vert frag
//@ marker vert: #pragma stage vertex
//@ marker frag: #pragma stage fragment
//@ ignored line: #pragma parameter
//@ optional include: #pragma include_optional
//@ known by suffix: slang
