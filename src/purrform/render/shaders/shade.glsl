// The depth of a ground, from the camera or the key light. What is over `highest` casts no shadow.
#ifdef VERTEX
uniform mat4 to_clip;
uniform vec3 offset;
uniform float highest;
in vec3 point;

void main() {
    gl_Position = to_clip * vec4(point + offset, 1.0);
    gl_ClipDistance[0] = highest - point.y - offset.y;
}
#else
void main() {}
#endif
