// An endless floor of boards and the backdrop, found by casting a ray through each pixel.
#ifdef VERTEX
uniform mat3 ray_starts, ray_directions;
in vec2 corner;
out vec3 start, direction;

void main() {
    start = ray_starts * vec3(corner, 1.0);
    direction = ray_directions * vec3(corner, 1.0);
    gl_Position = vec4(corner, 0.0, 1.0);
}
#else
#include "ground.glsl"

const vec3 WOOD = vec3(0.56, 0.475, 0.385);
const vec3 ZENITH = vec3(0.70, 0.72, 0.70);
const vec2 SEAM = vec2(0.02, 0.0026);  // as fractions of a board's width and length

uniform sampler2D grain;
uniform mat2 to_boards;
uniform vec2 first_board;
uniform float repeat;
in vec3 start, direction;
out vec4 result;

float shuffle(vec2 board) {
    uvec2 cell = uvec2(mod(board, repeat));
    uint bits = (cell.x * 73u + cell.y * 9151u + 17u) * 2654435761u;
    bits = (bits ^ (bits >> 15)) * 2246822519u;
    return float(bits >> 16) / 65536.0;
}

vec3 boards(vec2 at) {
    vec2 dx = dFdx(at), dy = dFdy(at);
    vec2 pixel = abs(dx) + abs(dy) + 1e-6;
    at.y += shuffle(vec2(floor(at.x), 0.0));
    float tone = shuffle(floor(at) + vec2(0.0, 1.0));
    vec2 edge = 0.5 - abs(fract(at) - 0.5);

    // Each seam is spread over the pixel, and each board's own look fades out where a pixel
    // straddles two, so nothing is left to flicker.
    vec2 spread = max(SEAM, 1.2 * pixel);
    vec2 seams = max(1.0 - edge / spread, 0.0) * SEAM / spread;
    seams = mix(seams, SEAM, clamp(2.0 * spread - 0.5, 0.0, 1.0));
    vec2 inside = min(edge / pixel, 1.0);
    const vec2 STRETCH = vec2(0.25, 0.5);
    float level = log2(256.0 * max(pixel.x * STRETCH.x, pixel.y * STRETCH.y)) - 0.7;
    float fibre = textureLod(grain, at * STRETCH + tone * vec2(37.0, 11.0), level).r;
    float own = (0.15 * (tone - 0.5) + 0.17 * (fibre - 0.5)) * inside.x * inside.y;
    return WOOD * (1.0 + (own - 0.36 * max(seams.x, seams.y)) * vec3(0.9, 1.0, 1.14));
}

void main() {
    vec3 p = start - direction * start.y / min(direction.y, -1e-5);
    vec3 wood = boards(to_boards * p.xz + first_board);
    vec3 colour = light_ground(wood, p, vec3(0.0, 1.0, 0.0), -1);
    float rise = direction.y * inversesqrt(dot(direction, direction));
    vec3 backdrop = mix(HORIZON, ZENITH, smoothstep(0.0, 0.3, rise));
    colour = rise < -1e-5 ? mix(backdrop, colour, clearness(p)) : backdrop;
    // A level orthographic view has the floor edge on, and shows it in section.
    if (rise >= -1e-5 && start.y < 0.0) colour = 0.8 * WOOD;
    result = vec4(to_display(colour), 1.0);
}
#endif
