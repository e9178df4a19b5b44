// Fur, and whatever is smooth enough to shine. What a part does not use is compiled out, because
// a software renderer shades 16 pixels for even the smallest triangle.
#include "light.glsl"

uniform vec4 tint;
#include "varyings.glsl"
#if !FINE
PASSED vec4 dye;
PASSED vec3 p, facing;
PASSED vec2 open;
#endif

// How near a surface is to being seen edge on.
float edge_on(vec3 n, vec3 view) {
    float aslant = 1.0 - clamp(dot(n, view), 0.0, 1.0);
    return aslant * aslant * aslant;
}

// The light that falls on fur, and in w the sheen along its outline.
vec4 light_fur(vec3 n, vec3 view, vec2 unhidden) {
    // Light wraps round fur, and reddens where it has passed through some.
    const vec3 WRAP = vec3(0.45, 0.33, 0.27);
    vec3 direct = max((dot(n, key) + WRAP) / (1.0 + WRAP), 0.0);
    vec3 reached = mix(vec3(0.26, 0.22, 0.19), vec3(1.0), unhidden.x);
    vec3 fill = level_axes * vec3(0.3, -0.25, 0.92);
    vec3 light = KEY_COLOUR * direct * reached + 0.74 * ambient(n) * unhidden.y
        + vec3(0.22, 0.22, 0.21) * max(dot(n, fill), 0.0);
    return vec4(light, edge_on(n, view) * (0.42 + 0.3 * n.y));
}

vec3 lit_fur(vec3 albedo, vec4 lighting) {
    return albedo * lighting.rgb + lighting.w * sqrt(albedo) * vec3(1.0, 0.95, 0.86);
}

#ifdef VERTEX
uniform sampler2DShadow depth_map;
uniform mat4 to_clip, to_light;
uniform float map_size;
in vec3 point, normal;
in vec2 uv;
in vec4 paint;

// Shadows on fur are soft enough to work out at the vertices, which are far fewer than pixels.
float past_itself() {
    const int TAPS = 8;
    vec3 lit = (to_light * vec4(point + 0.06 * normal + 0.05 * key, 1.0)).xyz;
    float sum = 0.0;
    for (int i = 0; i < TAPS; i++) {
        float angle = 2.39996 * float(i), reach = 0.06 * sqrt((float(i) + 0.5) / float(TAPS));
        vec3 tap = vec3(cos(angle), sin(angle), -1.0) * reach / map_size;
        sum += textureLod(depth_map, lit + tap, 0.0);
    }
    return sum / float(TAPS);
}

void main() {
    at = uv;
    vec4 own = DYED == 1 ? tint * paint : tint;
    vec2 unhidden = past_blocks(point + vec3(0.0, 0.03, 0.0));
    unhidden.x = min(unhidden.x, past_itself());
#if FINE
    vec4 lighting = light_fur(normalize(normal), normalize(eye.xyz - point * eye.w), unhidden);
    vec3 white = to_display(lit_fur(own.rgb, lighting));
    vec3 dark = to_display(lit_fur(own.rgb * to_linear(vec3(DARK)), lighting));
    fit_texels(TEXTURED == 1 ? dark : DARK * white, white, linear_term, square_term);
#else
    dye = own;
    p = point;
    facing = normal;
    open = unhidden;
#endif
    gl_Position = to_clip * vec4(point, 1.0);
    gl_ClipDistance[0] = point.y;
}
#else
#include "coat.glsl"

uniform sampler2D glow_map;
uniform vec3 glow;
uniform vec2 shown;  // the range of alpha that this pass draws
uniform float roughness, gloss, sheer;
out vec4 result;

void main() {
    vec2 place = MIRRORED == 1 ? wrapped(at) : at;
    vec4 texel = TEXTURED == 1 ? texture(coat, place, -0.4) : vec4(1.0);
#if FINE
    result = vec4(fitted(texel.rgb, linear_term, square_term), 1.0);
#else
    vec4 own = dye * vec4(to_linear(texel.rgb), texel.a);
    vec3 n = faceted ? facet(p) : normalize(gl_FrontFacing ? facing : -facing);
    vec3 view = normalize(eye.xyz - p * eye.w);
    vec3 colour = lit_fur(own.rgb, light_fur(n, view, open) * vec4(1.0, 1.0, 1.0, 1.0 - gloss));

#if GLOSSY
    // The catchlight is a window low beside the camera, since a brow would hide the key.
    vec3 mirrored = reflect(-view, n);
    float window = dot(mirrored, level_axes * vec3(-0.36, 0.48, 0.8));
    float blur = 0.01 + roughness * roughness * 0.6 + fwidth(window);
    float glint = smoothstep(0.965 - blur, 0.965 + blur, window);
    colour += gloss * (1.6 * gloss * glint + (0.03 + 0.3 * edge_on(n, view)) * ambient(mirrored));
#endif
#if GLOWS
    colour += glow * to_linear(texture(glow_map, place).rgb);
#endif

    result = vec4(to_display(UNLIT == 1 ? own.rgb : shoulder(colour)), 1.0);
#if HOLES  // a shader that may discard cannot skip hidden pixels
    result *= mix(1.0, own.a, sheer);
    if (own.a < shown.x || own.a >= shown.y) discard;
#endif
#endif
}
#endif
