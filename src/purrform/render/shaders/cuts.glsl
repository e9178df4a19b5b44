// Keeps only what is above two planes.
uniform vec4 cuts[2];

void cut(vec3 point) {
    gl_ClipDistance[0] = dot(cuts[0], vec4(point, 1.0));
    gl_ClipDistance[1] = dot(cuts[1], vec4(point, 1.0));
}
