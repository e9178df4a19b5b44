// Paw prints, and the dots where the animal stops.
varying vec4 ink;
varying vec3 place;  // -1 to 1 across and along it, and 1 for a dot

#ifdef VERTEX
attribute vec3 colour;
attribute vec4 about;  // corner across, corner along, time, 1 for a dot

void main() {
    float age = now - about.z;
    float fresh = smoothstep(-0.05, 0.05, age) * (1.0 - smoothstep(1.0, 7.0, age));
    float print = 0.3 * (1.0 - smoothstep(8.0, 20.0, abs(age))) + 0.45 * fresh;
    ink = vec4(colour, presence(about.z) * mix(print, 1.0, about.w) * clearness(position));
    place = about.xyw;
    gl_Position = lifted(position);
}
#else
void main() {
    vec2 at = vec2(abs(place.x), place.y);
    float blur = length(fwidth(place.xy)) * 0.7;
    float pad = length((at - vec2(0.0, -0.36)) * vec2(0.85 + 0.35 * (at.y + 0.36), 1.1)) - 0.44;
    float inner = length((at - vec2(0.26, 0.6)) * vec2(1.0, 0.8)) - 0.21;
    float outer = length((at - vec2(0.68, 0.2)) * vec2(1.0, 0.8)) - 0.2;
    float outside = mix(min(pad, min(inner, outer)), length(at) - 0.88, place.z);
    float ring = place.z * clamp((outside + 0.24) / blur + 0.5, 0.0, 1.0);
    gl_FragColor = vec4(mix(ink.rgb, vec3(1.0), ring), ink.a * clamp(0.5 - outside / blur, 0.0, 1.0));
}
#endif
