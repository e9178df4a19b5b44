// Lays endless boards over the wash.
#include "rays.glsl"

#ifndef VERTEX
const vec2 SEAM = vec2(0.02, 0.0026);  // as fractions of a board's width and length

uniform sampler2D grain, wash;
uniform mat2 to_boards;
uniform vec2 first_board;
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
    vec4 lit = textureLod(wash, at, 0.0);
    float pattern = FLOOR == 1 ? boards(to_boards * floor_point().xz + first_board) * lit.a : 0.0;
    // A level orthographic view has the floor edge on, and shows it in section.
    if (start.y < 0.0) pattern = -0.2;
    result = vec4(lit.rgb * (1.0 + pattern * vec3(0.9, 1.0, 1.14)), 1.0);
}
#endif
