// Copies a picture, and blurs each sharp edge along its own length to hide its steps.
#ifdef VERTEX
#include "screen.glsl"
#else
uniform sampler2D source;
out vec4 result;

float brightness(ivec2 step) {
    ivec2 at = clamp(ivec2(gl_FragCoord.xy) + step, ivec2(0), textureSize(source, 0) - 1);
    return dot(texelFetch(source, at, 0).rgb, vec3(0.3, 0.5, 0.2));
}

void main() {
    float rising = brightness(ivec2(1, 1)) - brightness(ivec2(-1, -1));
    float falling = brightness(ivec2(1, -1)) - brightness(ivec2(-1, 1));
    vec2 slope = vec2(rising + falling, rising - falling);
    // In pixels. The steps of an edge are longer the nearer it is to level or upright.
    vec2 along = vec2(-slope.y, slope.x) / (min(abs(slope.x), abs(slope.y)) * 2.0 + 0.05);
    along *= min(0.6, 1.1 / max(length(along), 1e-4));
    vec2 size = vec2(textureSize(source, 0));
    result = 0.5 * (textureLod(source, (gl_FragCoord.xy + along) / size, 0.0)
        + textureLod(source, (gl_FragCoord.xy - along) / size, 0.0));
}
#endif
