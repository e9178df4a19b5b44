// Pale clay that darkens where it turns away, so that outlines show through one another.
varying vec3 facing;

#ifdef VERTEX
void main() {
    facing = normalMatrix * normal;
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
}
#else
uniform float opacity;

void main() {
    // A mesh's triangles may be wound either way.
    vec3 n = normalize(facing.z < 0.0 ? -facing : facing);
    float edge = 1.0 - n.z, light = max(dot(n, vec3(-0.35, 0.6, 0.72)), 0.0);
    vec3 colour = mix(vec3(0.56, 0.5, 0.46), vec3(0.96, 0.94, 0.91), light);
    gl_FragColor = vec4(mix(colour, vec3(0.3, 0.25, 0.22), edge * edge), opacity);
}
#endif
