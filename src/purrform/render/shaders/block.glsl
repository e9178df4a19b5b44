// A platform or a ramp. `place` and `shape` are laid out as in light.glsl.
// With WASHED it is only the top, and its shadows are read from the wash.
#include "ground.glsl"

const vec3 TOP = vec3(0.25, 0.40, 0.385);
const vec3 SIDE = vec3(0.72, 0.65, 0.55);

#ifdef VERTEX
#define PASSED out
#else
#define PASSED in
#endif
PASSED vec3 local;  // not at the centroid, which would show where each triangle is cut
flat PASSED vec3 normal, face, mat_colour;
flat PASSED vec4 size, stands;
flat PASSED vec2 fade;

#ifdef VERTEX
uniform vec4 place, shape;
uniform mat4 to_clip;
in vec3 corner, facing;
in vec4 run;  // the left, bottom, right and top of the rectangle that this instance is cut to

void main() {
    mat3 turn = mat3(place.z, 0.0, -place.w, 0.0, 1.0, 0.0, place.w, 0.0, place.z);
    local = corner * vec3(shape.x, 0.0, shape.y);
    local.y = max(corner.y, 0.0) * (shape.z + shape.w * corner.z);
    vec3 p = turn * local + vec3(place.x, 0.0, place.y);
    face = facing;
    normal = turn * normalize(facing - vec3(0.0, 0.0, facing.y * shape.w / shape.y));
    // A darker mat on slopes, and a darker hem, show where one block ends and the next begins.
    mat_colour = TOP * (1.0 - facing.y * min(0.5 * abs(shape.w) / shape.y, 0.15));
    if (WASHED == 1) mat_colour = to_display(light_open(mat_colour, normal));
    size = shape;
    stands = place;
    fade = haze;
    gl_Position = to_clip * vec4(p, 1.0);
    vec4 inside = vec4(1.0, 1.0, -1.0, -1.0) * (gl_Position.xyxy - run * gl_Position.w);
    gl_ClipDistance[0] = inside.x;
    gl_ClipDistance[1] = inside.y;
    gl_ClipDistance[2] = inside.z;
    gl_ClipDistance[3] = inside.w;
}
#else
#include "washed.glsl"

out vec4 result;

void main() {
    // The middle of a pixel on an edge may lie outside the block.
    vec2 plan = clamp(local.xz, -size.xy, size.xy);
    plan = stands.xy + mat2(stands.z, -stands.w, stands.w, stands.z) * plan;
    vec3 p = vec3(plan.x, clamp(local.y, 0.0, size.z + abs(size.w)), plan.y);

    // A ribbed mat lies on the top and wraps a little way down the painted sides.
    float ribs = 4.0 * local.z;
    float rib = smoothstep(0.1, 0.4, abs(fract(ribs) - 0.5)) - 0.5;
    rib *= max(1.0 - 3.0 * fwidth(ribs), 0.0);
    vec2 inset = (size.xy - abs(local.xz) - 0.1) / (fwidth(local.xz) + 1e-5);
    float hem = 1.0 - clamp(min(inset.x, inset.y) + 0.5, 0.0, 1.0);
    float pattern = 1.0 + face.y * (0.038 * rib - 0.11 * hem);
#if WASHED
    vec3 colour = mat_colour * washed();
#else
    float drop = size.z + size.w * local.z / size.y - local.y;
    float mat = max(face.y, clamp((0.09 - drop) / (fwidth(drop) + 1e-5) + 0.5, 0.0, 1.0));
    vec3 albedo = mix(SIDE, mat_colour, mat) * mix(0.8, 1.0, max(face.y, smoothstep(0.0, 0.4, p.y)));
    vec3 colour = to_display(light_ground(albedo, p, normal));
#endif
    // Fading out, and not to a colour, lets far blocks melt into whatever is behind them.
    result = vec4(colour * pattern, 1.0) * clearness(p.xz, fade);
}
#endif
