// A slow gait is a thin line, a medium one is wider and dotted, a fast one is widest and has
// arrows, and a jump is dashed.
varying vec4 ink;
varying vec3 place;  // hip heights along it, -1 to 1 across it, and whether it is selected
flat varying float pattern;

#ifdef VERTEX
attribute vec3 way, colour;
attribute vec4 about;  // side, time, hip heights along, pattern

void main() {
    pattern = about.w;
    vec3 sight = cameraPosition - position;
    float flying = step(2.5, pattern), dot_size = pixel * length(sight);
    vec3 side = normalize(cross(way, mix(vec3(0.0, 1.0, 0.0), sight, flying)) + 1e-9);
    float seen = max(length(cross(side, normalize(sight))), 0.45);  // how little it is foreshortened
    float width = clamp(0.085 * unit, 2.7 * dot_size / seen, 6.5 * dot_size / seen);
    width *= (1.0 + 0.42 * pattern * (1.0 - flying) - 0.25 * flying) * (1.0 + 0.3 * is_picked(about.y));
    ink = vec4(colour, presence(about.y) * clearness(position));
    place = vec3(about.z, about.x, is_picked(about.y));
    gl_Position = lifted(position + side * width * about.x);
}
#else
void main() {
    float across = abs(place.y), blur = fwidth(place.y), step_size = fwidth(place.x);
    float beat = fract(place.x / 0.8) - 0.5, mark = 0.0, cover = min((1.0 - across) / blur, 1.0);
    if (pattern > 2.5) {
        cover *= clamp((abs(fract(place.x / 0.4) - 0.5) - 0.18) * 0.4 / step_size + 0.5, 0.0, 1.0);
    } else if (pattern > 1.5) {
        mark = clamp((0.05 - abs(0.8 * beat + 0.16 * across)) / step_size + 0.5, 0.0, 1.0);
    } else if (pattern > 0.5) {
        mark = 1.0 - smoothstep(0.36 - 0.5 * blur, 0.36 + 0.5 * blur, length(vec2(6.0 * beat, across)));
    }
    float border = clamp((across - 0.68) / blur + 0.5, 0.0, 1.0);
    vec3 colour = mix(ink.rgb, vec3(1.0, 0.98, 0.94), 0.85 * mark * max(1.0 - 3.0 * step_size, 0.0));
    gl_FragColor = vec4(mix(colour, mix(0.78 * ink.rgb, vec3(1.0), place.z), border), ink.a * cover);
}
#endif
