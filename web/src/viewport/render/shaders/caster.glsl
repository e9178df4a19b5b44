// Draws into a shadow map. Along the sun: cover (r) and height (b). From above: nearness to the
// ground, to be blurred a little (g) and a lot (a).
varying vec4 cover;

#ifdef VERTEX
uniform vec4 frame;
uniform float overhead;
#ifdef GROUNDED
attribute float ground;
#else
const float ground = 0.0;
#endif

void main() {
    vec3 p = (modelMatrix * vec4(position, 1.0)).xyz;
    float up = (p.y - ground) / unit;
    vec4 sun = vec4(1.0, 0.0, level(frame, p.y), 0.0);
    cover = mix(sun, vec4(0.0, 1.0 - up / 0.3, 0.0, 1.0 - up / 2.2), overhead);
    gl_Position = vec4(2.0 * mix(along_sun(frame, p), from_above(frame, p), overhead) - 1.0, 0.0, 1.0);
}
#else
void main() {
    gl_FragColor = cover;
}
#endif
