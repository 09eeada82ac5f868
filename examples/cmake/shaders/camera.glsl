layout(binding = 0) uniform Camera { mat4 view; vec3 sun; };
