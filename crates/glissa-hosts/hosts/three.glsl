// A ShaderMaterial of three.js, with linear output, and without lights, fog, clipping, morphing or tone mapping.
//@ rules: driver
//@ version: 300 es
//@ bare includes: .glsl
//@ empty includes: tonemapping_fragment colorspace_fragment encodings_fragment dithering_pars_fragment
//@ empty includes: dithering_fragment premultiplied_alpha_fragment
//@ empty includes: fog_pars_vertex fog_vertex fog_pars_fragment fog_fragment
//@ empty includes: logdepthbuf_pars_vertex logdepthbuf_vertex logdepthbuf_pars_fragment logdepthbuf_fragment
//@ empty includes: clipping_planes_pars_vertex clipping_planes_vertex clipping_planes_pars_fragment
//@ empty includes: clipping_planes_fragment morphtarget_pars_vertex morphtarget_vertex morphnormal_vertex
//@ empty includes: skinning_pars_vertex skinbase_vertex skinning_vertex skinnormal_vertex
//@ choices for: USE_INSTANCING USE_INSTANCING_COLOR USE_COLOR USE_TANGENT
//@ choices: 1
//@ known by lacking: projectionMatrix modelViewMatrix modelMatrix viewMatrix normalMatrix cameraPosition position
//@ known by lacking: pc_fragColor
//@ before
precision highp float;
precision highp int;
precision highp sampler2D;
precision highp samplerCube;
precision highp sampler3D;
precision highp sampler2DArray;
precision highp sampler2DShadow;
precision highp samplerCubeShadow;
precision highp sampler2DArrayShadow;
precision highp isampler2D;
precision highp isampler3D;
precision highp usampler2D;
precision highp usampler3D;
#define HIGH_PRECISION
#define texture2D texture
#define textureCube texture
// From world space to the camera's space.
uniform mat4 viewMatrix;
// In world space.
uniform vec3 cameraPosition;
uniform bool isOrthographic;
//@ before: vert
#define attribute in
#define varying out
// From the object's space to world space.
uniform mat4 modelMatrix;
// From the object's space to the camera's space.
uniform mat4 modelViewMatrix;
// From the camera's space to clip space.
uniform mat4 projectionMatrix;
// Takes a normal from the object's space to the camera's space.
uniform mat3 normalMatrix;
// The vertex, in the object's space.
in vec3 position;
in vec3 normal;
in vec2 uv;
#ifdef USE_INSTANCING
in mat4 instanceMatrix;
#endif
#ifdef USE_INSTANCING_COLOR
in vec3 instanceColor;
#endif
#ifdef USE_TANGENT
in vec4 tangent;
#endif
#if defined USE_COLOR_ALPHA
in vec4 color;
#elif defined USE_COLOR
in vec3 color;
#endif
//@ before: frag
#define varying in
#define gl_FragDepthEXT gl_FragDepth
#define texture2DProj textureProj
#define texture2DLodEXT textureLod
#define textureCubeLodEXT textureLod
#define texture2DGradEXT textureGrad
//@ before: gl_FragColor pc_fragColor
layout(location = 0) out vec4 pc_fragColor;
#define gl_FragColor pc_fragColor
