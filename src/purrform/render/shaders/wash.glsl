// The lit floor without its pattern, and the backdrop. Alpha is how much pattern the haze leaves.
// All of it is smooth, so it is drawn small and stretched.
#include "rays.glsl"

#ifndef VERTEX
#include "ground.glsl"

const vec3 WOOD = vec3(0.45, 0.36, 0.27);
const vec3 HORIZON = vec3(0.79, 0.725, 0.62);
const vec3 ZENITH = vec3(0.70, 0.62, 0.51);

out vec4 result;

void main() {
    vec3 p = floor_point();
    vec3 backdrop = mix(HORIZON, ZENITH, smoothstep(0.0, 0.4, normalize(direction).y));
#if FLOOR
    float clear = direction.y < LEVEL && start.y > 0.0 ? clearness(p) : 0.0;
    vec3 wood = light_ground(WOOD, p, vec3(0.0, 1.0, 0.0));
    result = vec4(to_display(mix(backdrop, wood, clear)), clear);
#else
    result = vec4(to_display(backdrop), 0.0);
#endif
}
#endif
