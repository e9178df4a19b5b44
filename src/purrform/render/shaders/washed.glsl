// How much of its displayed colour the shadows in the wash leave to a pixel.
#if WASHED
uniform sampler2D wash;

vec3 washed() {
    return textureLod(wash, gl_FragCoord.xy * (1.0 / vec2(WASH_WIDTH, WASH_HEIGHT)), 0.0).rgb;
}
#else
vec3 washed() {
    return vec3(1.0);
}
#endif
