// The soft shadow of something small and round.
#ifndef VERTEX
void main() {
    gl_FragColor = vec4(SHADOW, 0.2 * (1.0 - smoothstep(0.2, 1.0, length(at))) * clearness(p));
}
#endif
