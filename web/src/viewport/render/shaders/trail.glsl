// What the ribbon and the marks on the ground share.
uniform float now, strength;
uniform vec2 picked;  // the selected path's start and end; empty if there is none

#ifdef VERTEX
float is_picked(float time) {
    return step(picked.x, time) * step(time, picked.y);
}

// The way ahead is clearest. What is far from the playhead fades, unless it is selected.
float presence(float time) {
    float ahead = time - now;
    float near = mix(0.72, 1.0, smoothstep(-3.0, 0.0, ahead)) - 0.3 * smoothstep(15.0, 40.0, abs(ahead));
    if (picked.y > picked.x) near = mix(0.5 * near, 1.0, is_picked(time));
    return strength * near * (1.0 - smoothstep(0.6 * REACH, REACH, abs(ahead)));
}

// Moved along the line of sight, it stays where it is in the picture but clears the ground.
vec4 lifted(vec3 p) {
    p += normalize(cameraPosition - p) * min(0.5 * unit, 0.5 * distance(cameraPosition, p));
    return projectionMatrix * viewMatrix * vec4(p, 1.0);
}
#endif
