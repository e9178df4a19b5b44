// A ground from a file. With FADES, whatever stands between the camera and the animal is faint.
// Without COLOUR it has only depth.
#ifdef VERTEX
#include "cuts.glsl"

uniform mat4 to_clip;
uniform vec3 offset;  // of the mesh's own origin
in vec3 point, normal;
in vec2 uv;
in vec4 paint;
centroid out vec3 p, facing;
out vec3 even;  // as p, but taken at the middles of pixels, which derivatives need
out vec2 at;
centroid out vec4 dye;

void main() {
    p = even = point + offset;
    facing = normal;
    at = uv;
    dye = paint;
    gl_Position = to_clip * vec4(p, 1.0);
    cut(p);
}
#else
#include "ground.glsl"
#include "coat.glsl"

const vec3 STONE = vec3(0.56, 0.49, 0.40);
const float SQUARE = 2.0;  // the side of a plain ground's squares
const float FAINT = 0.07;  // the alpha that is left to what hides the animal

uniform mat3 level_axes;  // columns: the picture's right, up, and towards the camera
uniform vec4 tint;
uniform vec3 glow, offset;
uniform vec4 subject;  // the middle of the animal, and its radius
uniform vec2 fading;  // the height above which things may fade, and how far they do
uniform float cutoff, sheer;
uniform sampler2D glow_map;
centroid in vec3 p, facing;
in vec3 even;
in vec2 at;
centroid in vec4 dye;
out vec4 result;

// From 0 to 1, how far a point is in the way.
float in_the_way() {
    vec3 arm = p - subject.xyz, to_eye = normalize(eye.xyz - subject.xyz * eye.w);
    float along = dot(arm, to_eye), aside = length(arm - along * to_eye) / subject.w;
    return fading.y * smoothstep(0.2, 0.6, along) * (1.0 - smoothstep(1.3, 1.9, aside))
        * smoothstep(0.0, 0.15, p.y - fading.x);
}

// Green where it is level and stone where it is steep, with squares that show its slope and size.
vec3 relief(vec3 n) {
    vec2 place = (even - offset).xz / SQUARE, pixel = fwidth(place) + 1e-5;
    vec2 sides = clamp((abs(fract(0.5 * place) - 0.5) - 0.25) * 4.0 / pixel, -1.0, 1.0);
    float level = smoothstep(0.6, 0.92, abs(n.y));
    float squares = sides.x * sides.y * max(1.0 - max(pixel.x, pixel.y), 0.0);
    return mix(STONE, tint.rgb, level) * (1.0 + 0.055 * level * squares);
}

void main() {
    // Faces may be flipped, so the side that is seen counts as the outside.
    vec3 flat_normal = facet(even);
    float agreement = dot(facing, flat_normal);
    vec3 n = abs(agreement) < 0.05 ? flat_normal : normalize(facing * agreement);

    vec2 place = wrapped(at);
    vec4 texel = TEXTURED == 1 ? texture(coat, place, -0.7) : vec4(1.0);
    vec4 own = PLAIN == 1 ? vec4(relief(n), 1.0) : tint * dye * vec4(to_linear(texel.rgb), texel.a);
    // Light from the picture's side tells one wall from the next, and one slope from another.
    float side = dot(n, level_axes * vec3(-0.6, 0.0, 0.8));
    vec3 colour = light_ground(own.rgb, p + 0.02 * flat_normal, n) * (0.9 + 0.16 * side);
#if GLOWS
    colour += glow * to_linear(texture(glow_map, place).rgb);
#endif
    colour = shoulder(colour);
#if UNLIT
    vec2 open = past_animal(p);
    colour = own.rgb * mix(0.5, 1.0, open.x * open.y);
#endif
    colour = mix(backdrop(normalize(p * eye.w - eye.xyz)), colour, clearness(p));

    float alpha = BLENDS == 1 ? own.a : 1.0;
#if FADES
    alpha *= mix(1.0, FAINT, in_the_way());
#endif
    result = COLOUR == 1 ? vec4(to_display(colour), 1.0) * mix(1.0, alpha, sheer) : vec4(0.0);
#if FADES || HOLES  // a shader that may discard cannot skip hidden pixels
    if (own.a < cutoff || (alpha > 0.97) == (sheer > 0.5)) discard;
#endif
}
#endif
