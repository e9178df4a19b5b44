// Lighting for whatever the animal's shadows fall on.
#include "light.glsl"

const vec3 HORIZON = vec3(0.79, 0.725, 0.62);
const vec3 ZENITH = vec3(0.70, 0.62, 0.51);

uniform sampler2D cast_map, contact_map;
uniform mat4 to_light, to_plan;
uniform float map_size;
uniform vec2 haze;  // where it starts and where it is complete

float within(vec2 at) {
    vec2 edge = min(at, 1.0 - at);
    return clamp(20.0 * min(edge.x, edge.y), 0.0, 1.0);
}

// How much of the key light (x) and of the sky (y) the animal leaves to a point.
vec2 past_animal(vec3 p) {
    vec3 lit = (to_light * vec4(p, 1.0)).xyz;
    vec4 cover = textureLod(cast_map, lit.xy, 0.0);
    float behind = (lit.z - cover.w / max(cover.z, 1e-5)) * map_size;
    float shadow = mix(cover.x, cover.z, smoothstep(0.1, 1.3, behind));
    shadow *= smoothstep(-0.5, -0.2, behind) * within(lit.xy);

    vec2 plan = (to_plan * vec4(p, 1.0)).xy;
    vec4 near = textureLod(contact_map, plan, 0.0);
    vec2 level = 1.0 - smoothstep(0.1, 0.6, abs(near.yw / max(near.xz, 1e-5) - p.y));
    vec2 dark = min(near.xz * level * vec2(1.6, 0.62), 0.85) * within(plan);
    return vec2((1.0 - 0.8 * shadow) * (1.0 - 0.7 * dark.x), (1.0 - dark.x) * (1.0 - dark.y));
}

vec3 light_ground(vec3 albedo, vec3 p, vec3 normal) {
    vec2 open = past_animal(p), unblocked = past_blocks(p);
    float direct = min(open.x, mix(0.2, 1.0, unblocked.x)) * max(dot(normal, key), 0.0);
    return albedo * (KEY_COLOUR * direct + ambient(normal) * open.y * unblocked.y);
}

// The same, where nothing casts a shadow.
vec3 light_open(vec3 albedo, vec3 normal) {
    return albedo * (KEY_COLOUR * max(dot(normal, key), 0.0) + ambient(normal));
}

vec3 backdrop(vec3 direction) {
    return mix(HORIZON, ZENITH, smoothstep(0.0, 0.4, direction.y));
}

// From 1 near the animal to 0 where the backdrop has taken over.
float clearness(vec2 place, vec2 fade) {
    float left = 1.0 - clamp((length(place) - fade.x) / (fade.y - fade.x), 0.0, 1.0);
    return left * left * left * (4.0 - 3.0 * left) * left;
}

float clearness(vec3 p) {
    return clearness(p.xz, haze);
}
