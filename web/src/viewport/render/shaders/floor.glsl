// Endless boards. This covers the picture, so it is kept short and reads no texture.
#ifndef VERTEX
const vec3 WOOD = vec3(0.875, 0.78, 0.66);
const vec2 BOARD = vec2(0.85, 7.0);  // hip heights
const vec2 SEAM = vec2(0.02, 0.0025);  // as shares of a board

float shuffle(float number) {
    float mixed = fract(number * 0.618034);
    return fract(mixed * (mixed * 41.7 + 7.3));
}

void main() {
    vec2 place = p.xz / (BOARD * unit);
    vec2 blur = fwidth(place) + 1e-6;
    float row = floor(place.x);
    place.y += shuffle(row);
    float tone = shuffle(row + 17.3 * floor(place.y) + 5.0) - 0.5;
    vec2 edge = 0.5 - abs(fract(place) - 0.5);
    // Seams are spread over the pixel, and boards fade as they shrink, so that nothing flickers.
    vec2 spread = max(SEAM, 1.2 * blur);
    vec2 seams = max(1.0 - edge / spread, 0.0) * SEAM / spread;
    vec2 inside = min(edge / blur, 1.0);
    float pattern = 0.06 * tone * inside.x * inside.y - 0.2 * max(seams.x, seams.y);
    pattern *= max(1.0 - 2.0 * blur.x, 0.0);
    vec3 wood = WOOD * (1.0 + pattern * vec3(0.8, 1.0, 1.3));
    gl_FragColor = vec4(mix(backdrop, wood, clearness(p)), 1.0);
}
#endif
