// Empties cells of a target: no colour, and the furthest depth.
#include "cell.glsl"

#ifdef VERTEX
void main() {
    place_cell();
    gl_Position.z = 1.0;
}
#else
out vec4 result;

void main() {
    result = vec4(0.0);
}
#endif
