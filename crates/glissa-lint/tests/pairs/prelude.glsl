#extension GL_EXT_nonuniform_qualifier : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_memory_scope_semantics : require
layout(binding = 0) uniform Settings { vec4 tint; float level; int mode; uint count; bool on; } u;
layout(binding = 1) buffer Data { uint total; float data[]; };
layout(binding = 2) uniform sampler2D image;
layout(set = 1, binding = 0) uniform sampler2D images[];
layout(set = 2, binding = 0) buffer Mesh { uint first; } meshes[];
#if defined(FRAG)
layout(location = 0) in vec2 uv;
layout(location = 1) flat in int id;
layout(location = 0) out vec4 color;
#elif defined(COMP)
layout(local_size_x = 64) in;
#define TID gl_LocalInvocationID.x
#define GID gl_GlobalInvocationID.x
#endif
