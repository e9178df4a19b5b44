// The animal's depth from the key light.
#ifdef VERTEX
uniform mat4 to_light;
in vec3 point;

void main() {
    gl_Position = 2.0 * to_light * vec4(point, 1.0) - 1.0;
}
#else
void main() {}
#endif
