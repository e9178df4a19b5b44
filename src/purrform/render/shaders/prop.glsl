// The post, the string and the bird.
#ifdef VERTEX
uniform mat4 to_clip;
in vec3 point, normal;
in vec2 uv;
centroid out vec3 p, facing;
out vec2 at;

void main() {
    p = point;
    facing = normal;
    at = uv;
    gl_Position = to_clip * vec4(point, 1.0);
}
#else
#include "ground.glsl"

uniform sampler2D coat;
uniform mat3 level_axes;  // columns: the picture's right, up, and towards the camera
uniform vec3 tint;
uniform float roughness;
centroid in vec3 p, facing;
in vec2 at;
out vec4 result;

void main() {
    vec3 albedo = tint * to_linear(texture(coat, at).rgb);
    vec3 n = normalize(facing), view = normalize(eye.xyz - p * eye.w);
    vec2 open = past_blocks(p + 0.03 * n);
    // The animal's shadows are made for level ground, so only the base takes them.
    open = min(open, mix(past_animal(p), vec2(1.0), smoothstep(0.25, 0.5, (p.y - base.y) / base.w)));

    float direct = max((dot(n, key) + 0.3) / 1.3, 0.0) * mix(0.3, 1.0, open.x);
    float fill = max(dot(n, level_axes * vec3(0.3, -0.25, 0.92)), 0.0);
    vec3 colour = albedo * (KEY_COLOUR * direct + 0.74 * ambient(n) * open.y + 0.2 * fill);

    float gloss = 1.0 - smoothstep(0.15, 0.75, roughness);
    float edge = 1.0 - clamp(dot(n, view), 0.0, 1.0);
    colour += (1.0 - gloss) * 0.16 * edge * edge * edge * sqrt(albedo);
    float window = dot(reflect(-view, n), level_axes * vec3(-0.36, 0.48, 0.8));
    colour += gloss * gloss * 1.4 * smoothstep(0.94 - roughness * roughness, 1.0, window);

    vec3 over = max(colour - 0.75, 0.0);
    result = vec4(to_display(colour - over + over / (1.0 + 3.2 * over)), 1.0) * clearness(p);
}
#endif
