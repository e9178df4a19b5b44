// A ground from a file. Both sides of a face are lit alike, since many are flipped.
varying vec3 p;  // not at the centroid, which would spoil its derivatives along edges
centroid varying vec3 facing;

#ifdef VERTEX
void main() {
    p = (modelMatrix * vec4(position, 1.0)).xyz;
    facing = normal;
    pass_material();
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
}
#else
uniform sampler2D animal_map;
uniform vec4 animal_frame, hole;  // cutaway.ts says what `hole` and `cut` are
uniform vec3 cut;
uniform vec2 heights;  // the least and the greatest
uniform float storey, plain;  // `storey` is the height of the ground under the animal

const vec3 RAKING = vec3(0.78, 0.35, -0.52);  // a low light, which shows gentle slopes
const vec3 STONE = vec3(0.62, 0.56, 0.46);

bool is_cut() {
    vec3 sight = cameraPosition - hole.xyz, arm = p - hole.xyz;
    float far = length(sight), along = dot(arm, sight) / far;
    float aside = length(arm - along * sight / far);
    return p.y > cut.y || (p.y > cut.x && along > cut.z && aside < hole.w * (1.0 - along / far));
}

void main() {
    vec3 face = normalize(cross(dFdx(p), dFdy(p)));
    float contour = p.y / unit, blur = fwidth(contour) + 1e-6;
    vec3 emitted = emission();
    vec4 surface = painted(0.0);
    if (is_cut()) discard;
    // Normals that are missing, or smoothed round a sharp edge, give way to the face's own.
    float agrees = dot(facing, face);
    vec3 n = abs(agrees) > 0.8 ? normalize(facing) * sign(agrees) : face;

    // An unpainted mesh is paler higher up, with stone walls and contour lines on its slopes.
    float high = (p.y - heights.x) / max(heights.y - heights.x, unit);
    float line = max(1.0 - abs(fract(contour) - 0.5) / blur, 0.0) * max(1.0 - 4.0 * blur, 0.0);
    vec3 relief = mix(0.8 * surface.rgb, 0.5 * (surface.rgb + STONE) + 0.06, high);
    relief *= 1.0 - 0.2 * line * step(n.y, 0.9995);
    surface.rgb = mix(surface.rgb, mix(STONE, relief, smoothstep(0.3, 0.6, n.y)), plain);

    float light = 0.56 + 0.4 * max(dot(n, key), 0.0) + (0.16 + 0.2 * plain) * dot(n, RAKING);
#ifdef UNLIT
    light = 1.0;
#endif
    vec3 colour = pow(min(surface.rgb * light + emitted, 1.0), vec3(1.0 / 2.2));

    // The shadow map knows nothing of floors, so the shadow is kept to the animal's own.
    float near = 1.0 - smoothstep(0.6 * SHADOW_REACH, SHADOW_REACH, abs(p.y - storey) / unit);
    float sun = sunless(animal_map, animal_frame, p - vec3(0.0, 0.2 * unit, 0.0));
    float open = (1.0 - 0.3 * sun) * (1.0 - smothered(animal_map, animal_frame, p));
    colour = mix(colour, 0.3 * colour, (1.0 - open) * near * smoothstep(0.2, 0.5, n.y));
    gl_FragColor = vec4(mix(backdrop, colour, clearness(p)), surface.a);
}
#endif
