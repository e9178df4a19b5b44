// Copies a texture of the canvas's size, pixel for pixel.
#ifdef VERTEX
void main() {
    gl_Position = vec4(position.xy, 0.0, 1.0);
}
#else
uniform sampler2D map;

void main() {
    gl_FragColor = vec4(texelFetch(map, ivec2(gl_FragCoord.xy), 0).rgb, 1.0);
}
#endif
