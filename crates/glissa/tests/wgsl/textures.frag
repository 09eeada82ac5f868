#version 450
#extension GL_EXT_samplerless_texture_functions : require
layout(binding = 0) uniform sampler2D albedo;
layout(binding = 1) uniform sampler2DArrayShadow cascades;
layout(binding = 2) uniform textureCube sky;
layout(binding = 3) uniform sampler smooth_sampler;
layout(binding = 4) uniform usampler2DMS ids;
layout(binding = 5, rgba8) uniform writeonly image2DArray marks;
layout(binding = 6, input_attachment_index = 0) uniform subpassInput below;
layout(push_constant) uniform Push { float weights[2]; } push;
layout(location = 0) in Surface { vec3 uv; flat int layer; noperspective centroid mat2 turn; } surface;
layout(location = 0) out vec4 color[2];
vec4 blur(sampler2D image, vec2 at) { return textureOffset(image, at, ivec2(1, -1), 0.5) + textureGather(image, at, 2); }
void main() {
    if (!gl_FrontFacing) discard;
    color[0] = blur(albedo, surface.turn * surface.uv.xy) + textureProj(albedo, surface.uv) * push.weights[1];
    color[0] *= texture(cascades, vec4(surface.uv.xy, surface.layer, 0.5)) + textureSize(cascades, 0).z;
    color[1] = textureGrad(samplerCube(sky, smooth_sampler), surface.uv, dFdx(surface.uv), vec3(0)) + subpassLoad(below);
    color[1] += texelFetch(ids, ivec2(1), gl_SampleID) + textureQueryLevels(sky);
    imageStore(marks, ivec3(1, 2, surface.layer), color[1]);
    gl_SampleMask[0] = 1;
    gl_FragDepth = 0.5;
}
