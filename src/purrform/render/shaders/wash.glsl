// The lit floor without its pattern, and the backdrop. Alpha is how much pattern the haze leaves.
// All of it is smooth, so it is drawn small and stretched.
#include "rays.glsl"

#ifndef VERTEX
#include "ground.glsl"

const vec3 WOOD = vec3(0.45, 0.36, 0.27);

out vec4 result;

void main() {
    vec3 p = floor_point();
    vec3 beyond = backdrop(normalize(direction));
#if FLOOR
    float clear = direction.y < LEVEL && start.y > 0.0 ? clearness(p) : 0.0;
    vec3 wood = light_ground(WOOD, p, vec3(0.0, 1.0, 0.0));
    result = vec4(to_display(mix(beyond, wood, clear)), clear);
#else
    result = vec4(to_display(beyond), 0.0);
#endif
}
#endif
