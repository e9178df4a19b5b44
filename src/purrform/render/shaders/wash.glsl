// The shadows on a plane, as the share of its displayed colour that they leave.
#include "cell.glsl"
#include "ground.glsl"

const vec3 GREY = vec3(0.36);  // the share hardly depends on the surface's colour

FLAT mat3x4 onto;
FLAT vec3 facing, unshaded;

#ifdef VERTEX
uniform mat3x4 to_plane;  // from a texel's x, y and 1 to a point, before division by w
uniform vec3 normal;

void main() {
    place_cell();
    onto = to_plane;
    facing = normal;
    unshaded = to_display(light_open(GREY, normal));
}
#else
out vec4 result;

void main() {
    vec4 p = onto * vec3(gl_FragCoord.xy, 1.0);
    vec3 shaded = to_display(light_ground(GREY, p.xyz * (1.0 / max(p.w, 1e-5)), facing));
    result = vec4(shaded / unshaded, 1.0);
}
#endif
