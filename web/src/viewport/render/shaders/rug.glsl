// A round rug of coiled braid, too flat to trip on.
#ifndef VERTEX
const vec3 WOOL = vec3(0.975, 0.94, 0.87);
const vec3 SAGE = vec3(0.66, 0.77, 0.73);
const vec3 ROSE = vec3(0.93, 0.74, 0.67);
const float COILS = 20.0;

void main() {
    float coil = length(at) * (COILS + 1.0), blur = fwidth(coil);
    vec4 past = clamp((coil - vec4(14.0, 15.0, 17.0, 19.0)) / blur + 0.5, 0.0, 1.0);
    vec3 wool = mix(mix(WOOL, ROSE, past.x - past.y), SAGE, past.z - past.w);
    float across = 2.0 * abs(fract(coil) - 0.5);
    float plait = abs(fract(atan(at.y, at.x) / 6.283185 * 9.0 * ceil(coil) + 0.6 * across) - 0.5);
    wool *= 1.0 - 0.07 * (across * across - 0.33) * max(1.0 - 1.6 * blur, 0.0)
        + 0.06 * (plait - 0.25) * max(1.0 - 4.0 * blur, 0.0);
    float off = clamp((coil - COILS) / blur + 0.5, 0.0, 1.0);
    float rim = 0.2 * (1.0 - smoothstep(0.0, 0.45 + blur, coil - COILS));
    float cover = mix(1.0, rim, off);
    gl_FragColor = vec4(mix(wool, SHADOW, off * rim / max(cover, 1e-4)), cover * clearness(p));
}
#endif
