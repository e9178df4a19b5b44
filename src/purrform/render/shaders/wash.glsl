// The lit floor without its pattern, and the backdrop. Alpha is how much pattern the haze leaves.
// All of it is smooth, so it is drawn small and stretched.
#include "rays.glsl"

#ifndef VERTEX
#include "ground.glsl"

const vec3 WOOD = vec3(0.45, 0.36, 0.27);
const vec3 FIELD = vec3(0.28, 0.36, 0.2);  // round a ground that is painted green, with no boards

out vec4 result;

void main() {
    vec3 p = floor_point();
    vec3 beyond = backdrop(normalize(direction));
#if FLOOR
    float clear = direction.y < LEVEL && start.y > 0.0 ? clearness(p) : 0.0;
    vec3 lit = light_ground(GRASS == 1 ? FIELD : WOOD, p, vec3(0.0, 1.0, 0.0));
    result = vec4(to_display(mix(beyond, lit, clear)), GRASS == 1 ? 0.0 : clear);
#else
    result = vec4(to_display(beyond), 0.0);
#endif
}
#endif
