// The endless floor round a ground, in squares of a metre that show its scale.
#ifndef VERTEX
void main() {
    vec2 blur = fwidth(p.xz) + 1e-6;
    vec2 lines = max(1.0 - abs(fract(p.xz + 0.5) - 0.5) / blur, 0.0) * max(1.0 - 5.0 * blur, 0.0);
    vec3 colour = backdrop * (0.95 - 0.12 * max(lines.x, lines.y));
    gl_FragColor = vec4(mix(backdrop, colour, clearness(p)), 1.0);
}
#endif
