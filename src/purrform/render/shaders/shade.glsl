// The depth of a ground, from the camera or the key light.
#ifdef VERTEX
#include "cuts.glsl"

uniform mat4 to_clip;
uniform vec3 offset;
in vec3 point;

void main() {
    gl_Position = to_clip * vec4(point + offset, 1.0);
    cut(point + offset);
}
#else
void main() {}
#endif
