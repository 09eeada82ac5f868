#version 450
// Right: 111 110 1100 1100 0 3 2 12 1 6
layout(binding = 0) buffer Results { float o[]; };
layout(binding = 1) uniform Numbers { vec4 n; };
int calls = 0;
bool count() { return ++calls > 0; }
int ladder(int i) {
    int sum = 0;
    switch (i) {
        case 0: sum += 1;
        case 1: sum += 10;
        default: sum += 100; if (i < 2) break;
        case 3: sum += i == 3 ? 1100 : 1000; break;
        case 4: return 0;
    }
    return sum;
}
int first_above(float limit) { for (int i = 0; ; i++) switch (int(n[i] > limit)) { case 0: continue; default: return i; } }
void twice(float loop, inout float let) { loop *= 2.0; let += loop; }
void main() {
    for (int i = 0; i < 5; i++) o[i] = ladder(i);
    o[5] = first_above(2.5);
    bool unused = n.y > 0.0 && count();
    unused = n.x > 0.0 && count() || count();
    o[6] = calls;
    float fn = 0.0;
    int i = 0;
    do twice(n[i], fn); while (++i < 4);
    o[7] = fn;
    o[8] = float(all(bvec2(n.x < n.y, n.w > n.z)));
    vec3 min = n.yzw;
    min.zx = min.xz;
    o[9] = min.x * min.y * min.z;
}
