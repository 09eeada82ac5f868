// A shader pack for Minecraft, as Iris or OptiFine loads it.
//@ rules: driver
//@ least version: 330 compatibility
//@ redefinition: warning
//@ include root: shaders
//@ known by root file: shaders.properties block.properties final.fsh composite.fsh gbuffers_basic.fsh
//@ known by root file: gbuffers_terrain.fsh gbuffers_textured.fsh world0
//@ before
#ifndef MC_VERSION
#define MC_VERSION 12104
#endif
#define IS_IRIS
#define IRIS_VERSION 10808
#define IRIS_TAG_SUPPORT 2
#define MAX_COLOR_BUFFERS 16
#define MC_GL_VERSION 460
#define MC_GLSL_VERSION 460
#define MC_OS_WINDOWS
#define MC_GL_VENDOR_OTHER
#define MC_GL_RENDERER_OTHER
#define MC_NORMAL_MAP
#define MC_SPECULAR_MAP
#define MC_HAND_DEPTH 0.125
#define MC_MIPMAP_LEVEL 4
#define MC_RENDER_QUALITY 1.0
#define MC_SHADOW_QUALITY 1.0
#define MC_RENDER_STAGE_NONE 0
#define MC_RENDER_STAGE_SKY 1
#define MC_RENDER_STAGE_SUNSET 2
#define MC_RENDER_STAGE_CUSTOM_SKY 3
#define MC_RENDER_STAGE_SUN 4
#define MC_RENDER_STAGE_MOON 5
#define MC_RENDER_STAGE_STARS 6
#define MC_RENDER_STAGE_VOID 7
#define MC_RENDER_STAGE_TERRAIN_SOLID 8
#define MC_RENDER_STAGE_TERRAIN_CUTOUT_MIPPED 9
#define MC_RENDER_STAGE_TERRAIN_CUTOUT 10
#define MC_RENDER_STAGE_ENTITIES 11
#define MC_RENDER_STAGE_BLOCK_ENTITIES 12
#define MC_RENDER_STAGE_DESTROY 13
#define MC_RENDER_STAGE_OUTLINE 14
#define MC_RENDER_STAGE_DEBUG 15
#define MC_RENDER_STAGE_HAND_SOLID 16
#define MC_RENDER_STAGE_TERRAIN_TRANSLUCENT 17
#define MC_RENDER_STAGE_TRIPWIRE 18
#define MC_RENDER_STAGE_PARTICLES 19
#define MC_RENDER_STAGE_CLOUDS 20
#define MC_RENDER_STAGE_RAIN_SNOW 21
#define MC_RENDER_STAGE_WORLD_BORDER 22
#define MC_RENDER_STAGE_HAND_TRANSLUCENT 23
#define DH_BLOCK_UNKNOWN 0
#define DH_BLOCK_LEAVES 1
#define DH_BLOCK_STONE 2
#define DH_BLOCK_WOOD 3
#define DH_BLOCK_METAL 4
#define DH_BLOCK_DIRT 5
#define DH_BLOCK_LAVA 6
#define DH_BLOCK_DEEPSLATE 7
#define DH_BLOCK_SNOW 8
#define DH_BLOCK_SAND 9
#define DH_BLOCK_TERRACOTTA 10
#define DH_BLOCK_NETHER_STONE 11
#define DH_BLOCK_WATER 12
#define DH_BLOCK_GRASS 13
#define DH_BLOCK_AIR 14
#define DH_BLOCK_ILLUMINATED 15
// Packs use the names of old extensions without asking for them.
#define texelFetch2D texelFetch
#define texelFetch3D texelFetch
#define textureSize2D textureSize
#define texture2DGrad textureGrad
#define texture2DGradARB textureGrad
//@ before: dh_*
#define DISTANT_HORIZONS
//@ before: vert dh_*
// The kind of block: one of the macros DH_BLOCK_*.
in int dhMaterialId;
//@ before: clrwl_*
#define COLORWHEEL
//@ before: frag clrwl_*
// The mod Colorwheel gives this its body.
void clrwl_computeFragment(vec4 sampled, out vec4 color, out vec2 light, out float occlusion, out vec4 overlay);
