// The animal and the props, lit as in our videos: fur, and whatever is smooth enough to shine.
// All that varies slowly is worked out at the vertices.
centroid varying vec3 facing, light;
varying vec3 sight;
varying float warmth, clear;
centroid varying vec4 marking;  // the colour of its limb, times how much of that shows

#ifdef VERTEX
#include <skinning_pars_vertex>
#include <morphtarget_pars_vertex>
uniform sampler2D room_map;
uniform vec4 room_frame;
uniform float chosen;
#ifdef USE_SKINNING
attribute float glow;
attribute vec4 limb;
#endif

const vec3 SUN = vec3(0.72, 0.66, 0.56);
const vec3 SKY = vec3(0.38, 0.38, 0.4);
const vec3 BOUNCE = vec3(0.34, 0.27, 0.2);
const vec3 WRAP = vec3(0.45, 0.33, 0.27);  // light wraps round fur, and reddens as it does

void main() {
    vec3 objectNormal = normal, transformed = position;
    #include <morphtarget_vertex>
    #include <skinbase_vertex>
    #include <skinnormal_vertex>
    #include <skinning_vertex>
    vec3 p = (modelMatrix * vec4(transformed, 1.0)).xyz;
    vec3 n = normalize(mat3(modelMatrix) * objectNormal);
    vec4 seen = viewMatrix * vec4(p, 1.0);
    facing = mat3(viewMatrix) * n;
    sight = -seen.xyz;
    pass_material();
    float sun = 1.0;
    warmth = chosen;
    marking = vec4(0.0);
    clear = clearness(p);
#ifdef USE_SKINNING
    warmth = glow;
    marking = limb;
    clear = 1.0;
    sun -= 0.5 * sunless(room_map, room_frame, p + vec3(0.0, 0.15 * unit, 0.0));
#endif
    // The fill is by the camera, so that the side away from the sun is never dull.
    float fill = max(dot(facing, vec3(0.1, 0.1, 0.99)), 0.0) * (0.36 - 0.2 * dot(n, key));
    light = SUN * sun * max((dot(n, key) + WRAP) / (1.0 + WRAP), 0.0)
        + mix(BOUNCE, SKY, 0.5 + 0.5 * n.y) + fill;
#ifdef UNLIT
    light = vec3(1.0);
#endif
    gl_Position = projectionMatrix * seen;
}
#else
uniform float roughness;

void main() {
    vec3 emitted = emission();
    vec4 surface = painted(-0.5);
    vec3 albedo = surface.rgb;
    // A little of the coat shows through, so that the eyes and the markings are still there.
    float pattern = 0.55 + 0.45 * min(2.5 * sqrt(dot(albedo, vec3(0.333))), 1.0);
    albedo = albedo * (1.0 - 0.94 * marking.a) + 0.94 * pattern * marking.rgb;
    vec3 n = normalize(gl_FrontFacing ? facing : -facing), view = normalize(sight);
    float edge = 1.0 - clamp(dot(n, view), 0.0, 1.0);
    float gloss = 1.0 - smoothstep(0.15, 0.65, roughness);
    vec3 colour = albedo * light + (1.0 - gloss) * edge * edge * edge * (0.3 + 0.2 * n.y) * sqrt(albedo);
    colour += emitted * (1.0 - marking.a);
#ifdef GLOSSY
    float window = dot(reflect(-view, n), vec3(-0.36, 0.48, 0.8));
    float blur = 0.01 + 0.6 * roughness * roughness + fwidth(window);
    colour += 1.6 * gloss * gloss * smoothstep(0.965 - blur, 0.965 + blur, window);
#endif
    // A soft shoulder keeps detail in white fur. Then a close, cheap fit to the sRGB curve.
    vec3 over = max(colour - 0.75, 0.0);
    vec3 root = sqrt(max(colour - over + over / (1.0 + 3.2 * over), 0.0));
    colour = root * (0.825 - 0.0526 * root) + 0.3055 * sqrt(root) - 0.0784;
    colour = mix(colour, vec3(1.0, 0.92, 0.62), warmth * (0.45 + 0.5 * edge));
    gl_FragColor = vec4(mix(backdrop, colour, clear), surface.a);
}
#endif
