// Puts around a Shadertoy shader what that site does. The shader is included, so messages keep their places in it.

import type { CompileOptions } from "glissa";

/** Keywords of desktop GLSL that are plain names in the site's ESSL 3.00. */
const KEYWORDS = ["buffer", "shared", "sampler", "precise", "texture2D", "texture3D", "textureCube"];

/** The numbers of its own lines are far from the shader's, so that no instruction of them is lit. */
const wrapper = (name: string) => `#version 450
#extension GL_GOOGLE_include_directive : require
#line 1000000
layout(binding = 4) uniform Shadertoy {
    vec3 iResolution;
    float iTime;
    vec4 iMouse;
    vec4 iDate;
    float iTimeDelta;
    float iFrameRate;
    int iFrame;
    float iSampleRate;
    float iChannelTime[4];
    vec3 iChannelResolution[4];
};
${[0, 1, 2, 3].map((index) => `layout(binding = ${index}) uniform sampler2D iChannel${index};`).join("\n")}
layout(location = 0) out vec4 outColor_;
vec4 fragCoord_() { return vec4(gl_FragCoord.x, iResolution.y - gl_FragCoord.y, gl_FragCoord.zw); }
#define gl_FragCoord fragCoord_()
#define dFdy(x) (-dFdy(x))
#define HW_PERFORMANCE 1
${KEYWORDS.map((word) => `#define ${word} ${word}_`).join("\n")}
#include "${name}"
void main() {
    vec4 color_ = vec4(0.0);
    mainImage(color_, gl_FragCoord.xy);
    outColor_ = vec4(color_.rgb, 1.0);
}
`;

export function isShadertoy(source: string): boolean {
  return /\bmainImage\b/.test(source) && !/^[ \t]*#[ \t]*version\b/m.test(source);
}

/** The arguments of `compile` for a text, which may be a Shadertoy shader. */
export function hosted(source: string, options: CompileOptions & { name: string }): [string, CompileOptions] {
  if (options.stage !== "frag" || !isShadertoy(source)) return [source, options];
  const include: CompileOptions["include"] = ({ name }) => (name === options.name ? source : undefined);
  return [wrapper(options.name), { ...options, name: "shadertoy.frag", include }];
}
