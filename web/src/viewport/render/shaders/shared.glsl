// This is prepended to every shader. materials.ts says what the uniforms are. Lengths are metres.
uniform vec3 key, haze, backdrop;
uniform float unit, pixel;

const vec3 ACCENT = vec3(0.95, 0.5, 0.12);
const vec3 SHADOW = vec3(0.3, 0.2, 0.17);

// From 1 near what the camera looks at, to 0 where the backdrop has taken over.
float clearness(vec3 p) {
    float left = clamp(1.25 - 1.25 * length(p.xz - haze.xy) / haze.z, 0.0, 1.0);
    return left * left * (3.0 - 2.0 * left);
}

// A shadow map's frame is its middle and its width. This is where a point's shadow falls on it.
vec2 along_sun(vec4 frame, vec3 p) {
    return (p.xz - frame.xz - key.xz / key.y * (p.y - frame.y)) / frame.w + 0.5;
}

vec2 from_above(vec4 frame, vec3 p) {
    return (p.xz - frame.xz) / frame.w + 0.5;
}

// Heights in a shadow map, from 0 to 1.
float level(vec4 frame, float y) {
    return (y - frame.y) / (8.0 * unit) + 0.25;
}

float on_map(vec2 at) {
    vec2 edge = min(at, 1.0 - at);
    return clamp(40.0 * min(edge.x, edge.y), 0.0, 1.0);
}

// How much of the sun is hidden from a point by things that are higher than it.
float sunless(sampler2D map, vec4 frame, vec3 p) {
    vec2 at = along_sun(frame, p);
    vec4 cover = textureLod(map, at, 0.0);
    float above = cover.b / max(cover.r, 0.004) - level(frame, p.y);
    return cover.r * smoothstep(0.0, 0.015, above) * on_map(at);
}

// How much darker the ground is for having something close over it.
float smothered(sampler2D map, vec4 frame, vec3 p) {
    vec2 at = from_above(frame, p);
    vec4 cover = textureLod(map, at, 0.0);
    return min(0.75 * cover.g + 0.32 * cover.a, 0.7) * on_map(at);
}
