// The lights that everything shares. Colours are linear; lengths are hip heights, in view space.
const vec3 KEY_COLOUR = vec3(0.78, 0.72, 0.62);
const vec3 SKY = vec3(0.46, 0.46, 0.50);
const vec3 BOUNCE = vec3(0.42, 0.34, 0.26);

#ifndef GROUND
#define GROUND 0
#endif

uniform vec3 key;  // towards the key light
uniform vec4 eye;  // a point, or with w = 0 the direction of an orthographic camera
#if CASTERS > 0
// Two rows a block. Its place: x, z, and the cosine and sine of its heading. Its shape: half
// width, half length, height at the middle, and the rise from there to the far end.
uniform vec4 blocks[2 * CASTERS];
#endif

vec3 ambient(vec3 normal) {
    return mix(BOUNCE, SKY, 0.5 + 0.5 * normal.y);
}

// Close fits to the sRGB curve that spare a software renderer the cost of pow().
vec3 to_linear(vec3 c) {
    return c * (c * (0.3 * c + 0.685) + 0.015);
}

vec3 to_display(vec3 c) {
    vec3 root = sqrt(max(c, 0.0));
    return max(root * (0.825 - 0.0526 * root) + 0.3055 * sqrt(root) - 0.0784, 0.0);
}

// A soft shoulder keeps detail in white.
vec3 shoulder(vec3 colour) {
    vec3 over = max(colour - 0.75, 0.0);
    return colour - over + over / (1.0 + 3.2 * over);
}

// A fine mesh is lit at its vertices for a dark texel and a white one. What is displayed for any
// texel t is then close to t * (a + b * t), which is all that is left to do for a pixel.
const float DARK = 0.4;

void fit_texels(vec3 dark, vec3 white, out vec3 a, out vec3 b) {
    b = (white - dark / DARK) / (1.0 - DARK);
    a = white - b;
}

vec3 fitted(vec3 texel, vec3 a, vec3 b) {
    vec3 shown = texel * (a + b * texel);
    return min(shown, 0.59 + 0.35 * shown);  // the shoulder
}

#if PROPS
// The post's trunk and arm, and the bird's body and tail. Each is two ends, with its radius in w.
uniform vec4 capsules[8];
uniform vec4 base;  // the post's foot, and the radius of its base

// How much of the key light (x) and of the sky (y) the post and the bird hide from a point.
vec2 behind_props(vec3 p) {
    float lit = 1.0;
    for (int i = 0; i < 8; i += 2) {
        vec3 start = capsules[i].xyz - p, run = capsules[i + 1].xyz - capsules[i].xyz;
        vec3 flat_run = run - key * dot(run, key);
        float share = clamp(-dot(start, flat_run) / max(dot(flat_run, flat_run), 1e-8), 0.0, 1.0);
        vec3 nearest = start + share * run;
        float climb = dot(nearest, key), radius = capsules[i].w;
        float blur = 0.03 + 0.06 * max(climb, 0.0), wide = max(radius, 0.8 * blur);
        float cover = 1.0 - smoothstep(wide - blur, wide + blur, length(nearest - climb * key));
        lit *= 1.0 - 0.85 * cover * radius / wide * smoothstep(0.0, 1.5 * radius, climb);
    }
    // The ground darkens towards the base, and the base towards the trunk.
    float away = length(p.xz - base.xz) / base.w, up = (p.y - base.y) / base.w;
    float rim = (1.0 - smoothstep(0.85, 1.4, away)) * (1.0 - smoothstep(0.0, 0.16, abs(up)));
    float stem = (1.0 - smoothstep(0.25, 0.7, away)) * (1.0 - smoothstep(0.2, 0.4, abs(up)));
    return vec2(1.0 - lit * (1.0 - 0.8 * rim * rim), max(1.4 * rim * rim, stem));
}
#endif

#if GROUND
uniform sampler2DShadow shade_map;
uniform mat4 to_shade;

// How much of the key light a ground from a file hides from a point.
float behind_ground(vec3 p) {
    vec3 lit = (to_shade * vec4(p + 0.16 * key, 1.0)).xyz;
    vec2 step = vec2(0.9, 0.35) / vec2(textureSize(shade_map, 0));
    float open = textureLod(shade_map, lit + vec3(step, 0.0), 0.0)
        + textureLod(shade_map, lit - vec3(step, 0.0), 0.0)
        + textureLod(shade_map, lit + vec3(-step.y, step.x, 0.0), 0.0)
        + textureLod(shade_map, lit + vec3(step.y, -step.x, 0.0), 0.0);
    return (0.75 - 0.1875 * open) * (1.0 - smoothstep(0.38, 0.5, length(lit - 0.5)));
}
#endif

// How much of the key light (x) and of the sky (y) the blocks and props leave to a point.
// The ray to the light, up to the plane of a block's top, is tested against its plan on three
// separating axes; the widest gap gives the penumbra.
vec2 past_blocks(vec3 p) {
    vec2 hidden = vec2(0.0);
#if PROPS
    hidden = behind_props(p);
#endif
#if GROUND
    hidden.x += behind_ground(p);
#endif
#if CASTERS > 0
    for (int i = 0; i < CASTERS; i++) {
        vec4 place = blocks[2 * i], shape = blocks[2 * i + 1];
        mat2 turn = mat2(place.z, place.w, -place.w, place.z);
        vec2 start = turn * (p.xz - place.xy), ray = turn * key.xz;
        float slope = shape.w / shape.y;
        float climb = (shape.z + slope * start.y - p.y) / max(key.y - slope * ray.y, 0.05);
        climb = clamp(climb, 0.0, max(shape.z + abs(shape.w) - p.y, 0.0) / key.y);
        vec2 half_ray = 0.5 * climb * ray, middle = start + half_ray;
        vec2 gaps = abs(middle) - abs(half_ray) - shape.xy;
        vec2 side = normalize(vec2(-ray.y, ray.x));
        float gap = max(max(gaps.x, gaps.y), abs(dot(middle, side)) - dot(abs(side), shape.xy));
        float blur = 0.01 + 0.12 * climb;
        float shadow = 1.0 - smoothstep(-blur, blur, gap);

        float wall = shape.z + slope * clamp(start.y, -shape.y, shape.y) - p.y;
        float away = length(max(abs(start) - shape.xy, 0.0));
        float corner = max(1.0 - away / clamp(wall, 1e-3, 1.2), 0.0);
        hidden += vec2(shadow, corner * corner * corner)
            * smoothstep(0.0, 0.08, vec2(climb, wall));
    }
#endif
    return 1.0 - min(hidden, 1.0) * vec2(1.0, 0.45);
}
