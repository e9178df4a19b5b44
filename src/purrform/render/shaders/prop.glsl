// The post, the string and the bird. A FINE mesh is lit at its vertices.
#include "ground.glsl"

// The animal's shadows are made for level ground, so only what is low takes them.
vec2 past_everything(vec3 point, vec3 normal) {
    float above = smoothstep(0.25, 0.5, (point.y - base.y) / base.w);
    return min(past_blocks(point + 0.03 * normal), mix(past_animal(point), vec2(1.0), above));
}

#include "varyings.glsl"
#if FINE
PASSED float clear;
#else
PASSED vec3 p, facing;
PASSED vec4 look;
#endif

// The displayed colour of a surface. `look` is its albedo and its roughness.
vec3 lit_prop(vec4 look, vec3 p, vec3 n, vec2 unhidden) {
    vec3 view = normalize(eye.xyz - p * eye.w);
    float direct = max((dot(n, key) + 0.3) / 1.3, 0.0) * mix(0.3, 1.0, unhidden.x);
    float fill = max(dot(n, level_axes * vec3(0.3, -0.25, 0.92)), 0.0);
    vec3 colour = look.rgb * (KEY_COLOUR * direct + 0.74 * ambient(n) * unhidden.y + 0.2 * fill);

    float gloss = 1.0 - smoothstep(0.15, 0.75, look.a);
    float edge = 1.0 - clamp(dot(n, view), 0.0, 1.0);
    colour += (1.0 - gloss) * 0.16 * edge * edge * edge * sqrt(look.rgb);
    float window = dot(reflect(-view, n), level_axes * vec3(-0.36, 0.48, 0.8));
    colour += gloss * gloss * 1.4 * smoothstep(0.94 - look.a * look.a, 1.0, window);
    return to_display(FINE == 1 ? colour : shoulder(colour));
}

vec4 dyed(vec4 look, vec3 texel) {
    return vec4(look.rgb * to_linear(texel), look.a);
}

#ifdef VERTEX
uniform mat4 to_clip, frame;  // the second takes the model to view space
in vec3 own_point, own_normal;
in vec2 uv;
in vec4 paint;

void main() {
    vec3 point = (frame * vec4(own_point, 1.0)).xyz, n = normalize(mat3(frame) * own_normal);
    at = uv;
#if FINE
    vec2 open = past_everything(point, n);
    vec3 white = lit_prop(paint, point, n, open);
    vec3 dark = lit_prop(dyed(paint, vec3(DARK)), point, n, open);
    fit_texels(TEXTURED == 1 ? dark : DARK * white, white, linear_term, square_term);
    clear = clearness(point);
#else
    p = point;
    facing = n;
    look = paint;
#endif
    gl_Position = to_clip * vec4(point, 1.0);
}
#else
uniform sampler2D coat;
out vec4 result;

void main() {
    vec3 texel = TEXTURED == 1 ? texture(coat, at).rgb : vec3(1.0);
#if FINE
    result = vec4(fitted(texel, linear_term, square_term), 1.0) * clear;
#else
    vec3 n = normalize(facing);
    result = vec4(lit_prop(dyed(look, texel), p, n, past_everything(p, n)), 1.0) * clearness(p);
#endif
}
#endif
