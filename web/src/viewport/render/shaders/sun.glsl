// Sunshine through a window of six panes.
#ifndef VERTEX
void main() {
    vec2 pane = vec2(at.x * 1.25 + 0.25 * at.y, at.y) * vec2(1.0, 1.5);
    vec2 edge = 0.5 - abs(fract(pane + vec2(0.0, 0.5)) - 0.5);
    vec2 lit = smoothstep(0.01, 0.075 - 0.025 * at.y, edge) * step(abs(pane), vec2(1.0, 1.5));
    gl_FragColor = vec4(1.0, 0.945, 0.81, (0.46 + 0.12 * at.y) * lit.x * lit.y * clearness(p));
}
#endif
