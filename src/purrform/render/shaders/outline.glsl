// The depth map as coverage, and coverage times depth, twice over: ready for two blurs.
#ifdef VERTEX
#include "screen.glsl"
#else
uniform sampler2D source;
out vec4 result;

void main() {
    vec2 sum = vec2(0.0);
    for (int i = 0; i < 16; i++) {
        float depth = texelFetch(source, 4 * ivec2(gl_FragCoord.xy) + ivec2(i & 3, i >> 2), 0).r;
        sum += vec2(1.0, depth) * float(depth < 1.0);
    }
    result = sum.xyxy / 16.0;
}
#endif
