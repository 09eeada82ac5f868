// A tab of shadertoy.com.
//@ rules: driver
//@ version: 300 es
//@ stages: frag
//@ shared file: Common.glsl common.glsl
//@ choices for: CHANNEL0 CHANNEL1 CHANNEL2 CHANNEL3
//@ choices: samplerCube sampler3D
//@ known by defining: mainImage mainSound mainCubemap
//@ known by lacking: iResolution iTime iTimeDelta iFrame iMouse iChannel0 iChannel1 iChannel2 iChannel3
//@ before
precision highp float;
precision highp int;
precision highp sampler2D;
precision highp samplerCube;
precision highp sampler3D;
#define HW_PERFORMANCE 1
#ifndef CHANNEL0
#define CHANNEL0 sampler2D
#endif
#ifndef CHANNEL1
#define CHANNEL1 sampler2D
#endif
#ifndef CHANNEL2
#define CHANNEL2 sampler2D
#endif
#ifndef CHANNEL3
#define CHANNEL3 sampler2D
#endif
// The size of the picture in pixels, and in z the aspect ratio of a pixel.
uniform vec3 iResolution;
// The seconds since the shader was started.
uniform float iTime;
// The seconds that the last frame took.
uniform float iTimeDelta;
// Frames a second.
uniform float iFrameRate;
// The number of this frame, from 0.
uniform int iFrame;
// In xy, the pixel that the mouse was last dragged to. In zw, the pixel that it was pressed at.
uniform vec4 iMouse;
// The year, the month, the day, and the seconds since midnight.
uniform vec4 iDate;
// Samples of sound a second.
uniform float iSampleRate;
// How many seconds each input has played.
uniform float iChannelTime[4];
// The size of each input in texels.
uniform vec3 iChannelResolution[4];
uniform CHANNEL0 iChannel0;
uniform CHANNEL1 iChannel1;
uniform CHANNEL2 iChannel2;
uniform CHANNEL3 iChannel3;
//@ before: iGlobalTime
#define iGlobalTime iTime
//@ before: texture2D textureCube
#define texture2D texture
#define textureCube texture
//@ after: mainImage
out vec4 shadertoy_color;
void main() {
    vec4 shadertoy_result = vec4(0.0);
    mainImage(shadertoy_result, gl_FragCoord.xy);
    shadertoy_color = shadertoy_result;
}
//@ after: mainCubemap
in vec3 shadertoy_direction;
out vec4 shadertoy_color;
void main() {
    vec4 shadertoy_result = vec4(0.0);
    mainCubemap(shadertoy_result, gl_FragCoord.xy, vec3(0.0), normalize(shadertoy_direction));
    shadertoy_color = shadertoy_result;
}
//@ after: mainSound
uniform int shadertoy_first_sample;
out vec2 shadertoy_sound;
void main() {
    int shadertoy_sample = shadertoy_first_sample + int(gl_FragCoord.y) * int(iResolution.x) + int(gl_FragCoord.x);
    shadertoy_sound = mainSound(shadertoy_sample, float(shadertoy_sample) / iSampleRate);
}
