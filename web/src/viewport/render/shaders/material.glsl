// What the animal's shader and the ground's share of a model's material. It is prepended to both.
centroid varying vec2 at;
centroid varying vec4 dye;

#ifdef VERTEX
uniform vec4 tint;

void pass_material() {
    at = uv;
    dye = tint;
#ifdef USE_COLOR_ALPHA
    dye *= color;
#elif defined(USE_COLOR)
    dye.rgb *= color.rgb;
#endif
}
#else
uniform sampler2D coat, shine_map;
uniform vec3 shine;
uniform float cutoff;

// The colour of the surface, unless it is cut out. A lower `bias` gives a sharper texture.
vec4 painted(float bias) {
    vec4 surface = dye;
#ifdef TEXTURED
    surface *= texture(coat, at, bias);
#endif
#ifdef CUT_OUT
    if (surface.a < cutoff) discard;
#endif
#ifndef SHEER
    surface.a = 1.0;
#endif
    return surface;
}

vec3 emission() {
#ifdef SHINE_MAP
    return shine * texture(shine_map, at).rgb;
#else
    return shine;
#endif
}
#endif
