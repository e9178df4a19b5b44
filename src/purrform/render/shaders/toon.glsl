// Flat colours, one shadow tone, and drawn eyes. Points are in pixels, with z towards the viewer.
#ifdef VERTEX
uniform vec3 canvas;  // width, height, and the furthest depth
in vec3 point, normal;
in vec2 uv;
in vec4 paint;
in float behind;
out vec4 dye;
out vec3 p, facing;
out vec2 at;
out float far_leg;

void main() {
    p = point;
    facing = normal;
    at = uv;
    dye = paint;
    far_leg = behind;
    // Upside down, so that rows are read top first.
    gl_Position = vec4(2.0 * point.xy / canvas.xy - 1.0, -point.z / canvas.z, 1.0);
    gl_Position.y *= -1.0;
}
#else
#include "coat.glsl"

uniform vec4 tones[TONES];
uniform vec4 eyes[2];  // middle and radius
uniform vec4 eye_shapes[2];  // the picture's direction of the head's up, width, and towards the nose
uniform vec3 ink, iris;
uniform float lids, stroke, pixel, cutoff, darkest, stray;
in vec4 dye;
in vec3 p, facing;
in vec2 at;
in float far_leg;
layout(location = 0) out vec4 result;
layout(location = 1) out float nearness;

const vec3 LIGHT = normalize(vec3(0.25, 0.8, 0.55));
const vec3 SHADOW = vec3(0.87, 0.8, 0.77), FAR = vec3(0.72, 0.63, 0.6);

vec3 with_eye(vec3 colour, vec4 eye, vec4 shape) {
    vec3 d = (p - eye.xyz) / max(eye.w, 1e-6);
    if (eye.w == 0.0 || abs(d.z) > 1.8 + pixel / eye.w) return colour;
    if (eye.w < 2.6 * pixel) {
        // Too small for an iris: a block or a dash of whole pixels.
        float across = eye.w * shape.z > 1.3 * pixel ? 2.0 : 1.0;
        vec2 size = lids > 0.25 ? vec2(across + 1.0, 1.0) : vec2(across, 2.0);
        vec2 within = p.xy / pixel - round(eye.xy / pixel - 0.5 * size);
        return within == clamp(within, vec2(0.0), size) ? ink : colour;
    }
    vec2 e = vec2(dot(d.xy, vec2(shape.y, -shape.x)) / shape.z, dot(d.xy, shape.xy));
    float line = stroke / eye.w, r = length(e);
    if (lids > 0.9) {
        float arc = e.y - 0.55 * e.x * e.x + 0.25;
        return length(vec2(arc, max(abs(e.x) - 0.85, 0.0))) < 0.55 * line ? ink : colour;
    }
    float lid = 1.05 - 2.0 * lids + 0.6 * lids * e.x * shape.w;
    if (r > 1.0 || e.y > lid + 0.5 * line) return colour;
    if (e.y > lid - 0.5 * line || length(e + vec2(0.0, 0.3 * line)) > 1.0 - 0.45 * line) return ink;
    if (line < 0.75 && length(e - vec2(0.12, 0.3)) < 0.27) return vec3(1.0);
    return length((e - vec2(0.18 * shape.w, 0.0)) / vec2(0.56, 0.72)) < 1.0 ? ink : iris;
}

void main() {
    vec4 texel = texture(coat, wrapped(at));
    vec3 albedo = texel.rgb * pow(max(dye.rgb, 0.0), vec3(1.0 / 2.2)), colour = tones[0].rgb;
    for (int i = 1; i < TONES; i++) {
        if (distance(albedo, tones[i].rgb) < distance(albedo, colour)) colour = tones[i].rgb;
    }
    bool strays = distance(albedo, colour) > stray;
    // Black fur is lifted to charcoal, on which lines and shadows still show.
    colour += max(darkest - max(colour.r, max(colour.g, colour.b)), 0.0);
    // A pupil or a nose is too small to earn a tone, and too telling to lose.
    if (strays) colour = albedo;
    vec3 n = faceted ? -facet(p) : normalize(facing);
    if (n.z < -0.3) n = -n;
    colour *= far_leg > 0.5 ? FAR : dot(n, LIGHT) < 0.12 ? SHADOW : vec3(1.0);
    for (int i = 0; i < 2; i++) colour = with_eye(colour, eyes[i], eye_shapes[i]);
    result = vec4(colour, 1.0);
    nearness = p.z;
    if (texel.a * dye.a < cutoff) discard;
}
#endif
