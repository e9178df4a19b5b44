// Fur, and whatever is smooth enough to shine.
#include "light.glsl"

#ifdef VERTEX
uniform sampler2DShadow depth_map;
uniform mat4 to_clip, to_light;
uniform float map_size;
in vec3 point, normal;
in vec2 uv;
in vec4 paint;
centroid out vec3 p, facing;
centroid out vec2 at;
centroid out vec4 dye;
out vec2 open;

// Shadows on fur are soft enough to work out at the vertices, which are far fewer than pixels.
float past_itself() {
    const int TAPS = 12;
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
    p = point;
    facing = normal;
    at = uv;
    dye = paint;
    open = past_blocks(point + vec3(0.0, 0.03, 0.0));
    open.x = min(open.x, past_itself());
    gl_Position = to_clip * vec4(point, 1.0);
    gl_ClipDistance[0] = point.y;
}
#else
#include "coat.glsl"

uniform sampler2D glow_map;
uniform mat3 level_axes;  // columns: the picture's right, up, and towards the camera
uniform vec4 tint;
uniform vec3 glow;
uniform vec2 shown;  // the range of alpha that this pass draws
uniform float roughness, unlit, sheer;
centroid in vec3 p, facing;
centroid in vec2 at;
centroid in vec4 dye;
in vec2 open;
out vec4 result;

void main() {
    vec4 texel = texture(coat, wrapped(at), -0.4);
    vec3 albedo = tint.rgb * dye.rgb * to_linear(texel.rgb);
    float alpha = tint.a * dye.a * texel.a;
    vec3 n = faceted ? facet(p) : normalize(gl_FrontFacing ? facing : -facing);
    vec3 view = normalize(eye.xyz - p * eye.w);
    float head_on = clamp(dot(n, view), 0.0, 1.0);

    // Light wraps round fur, and reddens where it has passed through some.
    const vec3 WRAP = vec3(0.45, 0.33, 0.27);
    vec3 direct = max((dot(n, key) + WRAP) / (1.0 + WRAP), 0.0);
    vec3 reached = mix(vec3(0.26, 0.22, 0.19), vec3(1.0), open.x);
    vec3 fill = level_axes * vec3(0.3, -0.25, 0.92);
    vec3 light = KEY_COLOUR * direct * reached + 0.74 * ambient(n) * open.y
        + vec3(0.22, 0.22, 0.21) * max(dot(n, fill), 0.0);
    vec3 colour = albedo * light;

    float gloss = 1.0 - smoothstep(0.15, 0.65, roughness);
    float edge = (1.0 - head_on) * (1.0 - head_on) * (1.0 - head_on);
    colour += (1.0 - gloss) * edge * (0.42 + 0.3 * n.y) * sqrt(albedo) * vec3(1.0, 0.95, 0.86);

    // The catchlight is a window low beside the camera, since a brow would hide the key.
    vec3 mirrored = reflect(-view, n);
    float window = dot(mirrored, level_axes * vec3(-0.36, 0.48, 0.8));
    float blur = 0.01 + roughness * roughness * 0.6 + fwidth(window);
    float glint = smoothstep(0.965 - blur, 0.965 + blur, window);
    colour += gloss * (1.6 * gloss * glint + (0.03 + 0.3 * edge) * ambient(mirrored));

#if GLOWS
    colour += glow * to_linear(texture(glow_map, wrapped(at)).rgb);
#endif

    // A soft shoulder keeps detail in white fur.
    vec3 over = max(colour - 0.75, 0.0);
    colour = mix(colour - over + over / (1.0 + 3.2 * over), albedo, unlit);
    result = vec4(to_display(colour), 1.0) * mix(1.0, alpha, sheer);
#if HOLES  // a shader that may discard cannot skip hidden pixels
    if (alpha < shown.x || alpha >= shown.y) discard;
#endif
}
#endif
