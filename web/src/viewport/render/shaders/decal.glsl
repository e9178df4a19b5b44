// The vertex stage of whatever lies flat on the floor.
varying vec3 p;
varying vec2 at;  // from -1 to 1 across it

#ifdef VERTEX
void main() {
    at = position.xz;
    p = (modelMatrix * vec4(position, 1.0)).xyz;
    gl_Position = projectionMatrix * viewMatrix * vec4(p, 1.0);
}
#endif
