const vec4 TINT = vec4(0.5, 0.25, 0.125, 1.0);
