// The backdrop, and with FLOOR the endless boards that fade into it where it is HAZY.
#include "cell.glsl"
#include "ground.glsl"

const vec3 WOOD = vec3(0.45, 0.36, 0.27);
const vec3 FIELD = vec3(0.28, 0.36, 0.2);  // round a ground that is painted green, with no boards
const vec2 SEAM = vec2(0.02, 0.0026);  // as fractions of a board's width and length
const vec3 WARMTH = vec3(0.9, 1.0, 1.14);  // darker wood is redder
const float LEVEL = 1e-5;  // a ray must fall faster than this to meet the floor

FLAT vec3 beyond, beyond_rise, unshaded, height;
FLAT mat3 onto_floor;
FLAT mat3x2 onto_boards;
FLAT vec2 fade;

#ifdef VERTEX
// Each takes a pixel's x, y and 1. The first two must be divided by the z of `to_floor`.
uniform mat3 to_floor;
uniform mat3x2 to_boards;
uniform mat3 ray_directions;
uniform vec3 ray_heights;

vec3 backdrop_at(vec2 cells) {
    return to_display(backdrop(normalize(ray_directions * vec3(cells * float(SIDE), 1.0))));
}

void main() {
    place_cell();
    vec3 low = backdrop_at(vec2(cell.yx) + vec2(0.5, 0.0));
    beyond_rise = (backdrop_at(vec2(cell.yx) + vec2(0.5, 1.0)) - low) / float(SIDE);
    beyond = low - beyond_rise * float(cell.x * SIDE);
    unshaded = to_display(light_open(GRASS == 1 ? FIELD : WOOD, vec3(0.0, 1.0, 0.0)));
    height = ray_heights;
    onto_floor = to_floor;
    onto_boards = to_boards;
    fade = haze;
}
#else
#include "washed.glsl"

uniform sampler2D grain;
out vec4 result;

float shuffle(vec2 board) {
    uvec2 cell = uvec2(ivec2(board) & (REPEAT - 1));
    uint bits = (cell.x * 73u + cell.y * 9151u + 17u) * 2654435761u;
    bits = (bits ^ (bits >> 15)) * 2246822519u;
    return float(int(bits >> 16)) / 65536.0;
}

// How much lighter than plain wood the floor is at a place, counted in boards.
float boards(vec2 at) {
    vec2 dx = dFdx(at), dy = dFdy(at);
    vec2 pixel = abs(dx) + abs(dy) + 1e-6;
    at.y += shuffle(vec2(floor(at.x), 0.0));
    float tone = shuffle(floor(at) + vec2(0.0, 1.0));
    vec2 edge = 0.5 - abs(fract(at) - 0.5);

    // Each seam is spread over the pixel, and each board's own look fades out where a pixel
    // straddles two, so nothing is left to flicker.
    vec2 spread = max(SEAM, 1.2 * pixel);
    vec2 narrow = 1.0 / spread, seams = max(1.0 - edge * narrow, 0.0) * SEAM * narrow;
    seams = mix(seams, SEAM, clamp(2.0 * spread - 0.5, 0.0, 1.0));
    vec2 inside = min(edge / pixel, 1.0);
    vec2 resolved = clamp(1.25 - pixel * vec2(20.0, 10.0), 0.0, 1.0);
    float fibre = textureLod(grain, at * vec2(0.25, 0.5) + tone * vec2(37.0, 11.0), 0.0).r - 0.5;
    float own = 0.085 * (tone - 0.5) + 0.1 * float(GRAIN) * fibre * resolved.x * resolved.y;
    return own * inside.x * inside.y - 0.2 * max(seams.x, seams.y);
}

void main() {
    vec3 pixel = vec3(gl_FragCoord.xy, 1.0), colour = beyond + beyond_rise * pixel.y;
#if !HAZY
    float pattern = GRASS == 1 ? 0.0 : boards(onto_boards * pixel * (1.0 / (onto_floor * pixel).z));
    colour = unshaded * washed() * (1.0 + pattern * WARMTH);
#elif FLOOR
    vec3 place = onto_floor * pixel;
    float scale = 1.0 / max(place.z, LEVEL), above = dot(height, pixel);
    float clear = place.z > LEVEL && above > 0.0 ? clearness(place.xy * scale, fade) : 0.0;
    float pattern = GRASS == 1 ? 0.0 : boards(onto_boards * pixel * scale) * clear;
    // A level orthographic view has the floor edge on, and shows it in section.
    if (above < 0.0) pattern = -0.2;
    // The share is bent so that displayed colours mix as linear ones would.
    colour = mix(colour, unshaded * washed(), clear * (0.7 + 0.3 * clear));
    colour *= 1.0 + pattern * WARMTH;
#endif
    result = vec4(colour, 1.0);
}
#endif
