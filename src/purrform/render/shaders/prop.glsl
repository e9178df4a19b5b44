// The post, the string and the bird. A FINE mesh has its shadows worked out at the vertices.
#include "ground.glsl"

// The animal's shadows are made for level ground, so only what is low takes them.
vec2 past_everything(vec3 point, vec3 normal) {
    float above = smoothstep(0.25, 0.5, (point.y - base.y) / base.w);
    return min(past_blocks(point + 0.03 * normal), mix(past_animal(point), vec2(1.0), above));
}

#ifdef VERTEX
uniform mat4 to_clip;
in vec3 point, normal;
in vec2 uv;
centroid out vec3 p, facing;
centroid out vec2 open;
out vec2 at;

void main() {
    p = point;
    facing = normal;
    at = uv;
    open = past_everything(point, normal);
    gl_Position = to_clip * vec4(point, 1.0);
}
#else
uniform sampler2D coat;
uniform mat3 level_axes;  // columns: the picture's right, up, and towards the camera
uniform vec3 tint;
uniform float roughness;
centroid in vec3 p, facing;
centroid in vec2 open;
in vec2 at;
out vec4 result;

void main() {
    vec3 albedo = tint * to_linear(texture(coat, at).rgb);
    vec3 n = normalize(facing), view = normalize(eye.xyz - p * eye.w);
    vec2 unhidden = FINE == 1 ? open : past_everything(p, n);

    float direct = max((dot(n, key) + 0.3) / 1.3, 0.0) * mix(0.3, 1.0, unhidden.x);
    float fill = max(dot(n, level_axes * vec3(0.3, -0.25, 0.92)), 0.0);
    vec3 colour = albedo * (KEY_COLOUR * direct + 0.74 * ambient(n) * unhidden.y + 0.2 * fill);

    float gloss = 1.0 - smoothstep(0.15, 0.75, roughness);
    float edge = 1.0 - clamp(dot(n, view), 0.0, 1.0);
    colour += (1.0 - gloss) * 0.16 * edge * edge * edge * sqrt(albedo);
    float window = dot(reflect(-view, n), level_axes * vec3(-0.36, 0.48, 0.8));
    colour += gloss * gloss * 1.4 * smoothstep(0.94 - roughness * roughness, 1.0, window);

    vec3 over = max(colour - 0.75, 0.0);
    result = vec4(to_display(colour - over + over / (1.0 + 3.2 * over)), 1.0) * clearness(p);
}
#endif
