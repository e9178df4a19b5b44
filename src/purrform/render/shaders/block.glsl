// A platform or a ramp. `place` and `shape` are laid out as in light.glsl.
uniform vec4 place, shape;

#ifdef VERTEX
uniform mat4 to_clip;
in vec3 corner, facing;
centroid out vec3 p, local;
flat out vec3 normal, face;

void main() {
    mat3 turn = mat3(place.z, 0.0, -place.w, 0.0, 1.0, 0.0, place.w, 0.0, place.z);
    local = corner * vec3(shape.x, 0.0, shape.y);
    local.y = max(corner.y, 0.0) * (shape.z + shape.w * corner.z);
    p = turn * local + vec3(place.x, 0.0, place.y);
    face = facing;
    normal = turn * normalize(facing - vec3(0.0, 0.0, facing.y * shape.w / shape.y));
    gl_Position = to_clip * vec4(p, 1.0);
}
#else
#include "ground.glsl"

const vec3 TOP = vec3(0.25, 0.40, 0.385);
const vec3 SIDE = vec3(0.72, 0.65, 0.55);

centroid in vec3 p, local;
flat in vec3 normal, face;
out vec4 result;

void main() {
    // A ribbed mat lies on the top and wraps a little way down the painted sides.
    float drop = shape.z + shape.w * local.z / shape.y - local.y;
    float pixel = fwidth(drop) + 1e-5;
    float mat = max(face.y, clamp((0.09 - drop) / pixel + 0.5, 0.0, 1.0));
    float ribs = 4.0 * local.z;
    float rib = smoothstep(0.1, 0.4, abs(fract(ribs) - 0.5)) - 0.5;
    rib *= face.y * max(1.0 - 3.0 * fwidth(ribs), 0.0);
    vec3 albedo = mix(SIDE, TOP * (1.0 + 0.08 * rib), mat);
    // A darker hem, and a darker mat on slopes, show where one block ends and the next begins.
    vec2 inset = (shape.xy - abs(local.xz) - 0.1) / (fwidth(local.xz) + 1e-5);
    float hem = 1.0 - clamp(min(inset.x, inset.y) + 0.5, 0.0, 1.0);
    albedo *= 1.0 - face.y * (0.2 * hem + min(0.5 * abs(shape.w) / shape.y, 0.15));
    albedo *= mix(0.8, 1.0, max(face.y, smoothstep(0.0, 0.4, p.y)));
    // Fading out, and not to a colour, lets far blocks melt into whatever is behind them.
    result = vec4(to_display(light_ground(albedo, p, normal)), 1.0) * clearness(p);
}
#endif
