// A platform or a ramp: a padded mat on a painted box.
uniform vec4 shape;  // half its width, half its length, and its near and far heights
centroid varying vec3 p, local;
varying vec3 face;
varying float sunny;

#ifdef VERTEX
void main() {
    local = position;
    face = normal;
    vec3 slope = vec3(0.0, 0.0, normal.y * (shape.w - shape.z) / (2.0 * shape.y));
    sunny = dot(mat3(modelMatrix) * normalize(normal - slope), key);
    p = (modelMatrix * vec4(position, 1.0)).xyz;
    gl_Position = projectionMatrix * viewMatrix * vec4(p, 1.0);
}
#else
const vec3 MAT = vec3(0.56, 0.72, 0.69);
const vec3 PAINT = vec3(1.0, 0.975, 0.91);

uniform sampler2D animal_map, room_map;
uniform vec4 animal_frame, room_frame;
uniform float chosen;

void main() {
    float top = step(0.5, face.y);
    float drop = (mix(shape.z, shape.w, 0.5 + 0.5 * local.z / shape.y) - local.y) / unit;
    vec2 inset = (shape.xy - abs(local.xz)) / unit;
    float edge = mix(drop, min(inset.x, inset.y), top), blur = fwidth(edge) + 1e-5;
    float mat = max(top, clamp((0.16 - drop) / blur + 0.5, 0.0, 1.0));
    vec3 colour = mix(PAINT * mix(0.88, 1.0, smoothstep(0.0, 0.5, local.y / unit)), MAT, mat);

    // A line of stitches, and light on the rounded edge, show where one block meets the next.
    float run = (inset.x < inset.y ? local.z : local.x) / unit * 4.0;
    float stitch = max(1.0 - abs(edge - 0.22) / max(blur, 0.018), 0.0) * min(0.018 / blur, 1.0);
    stitch *= top * smoothstep(0.1, 0.2, abs(fract(run) - 0.5));
    float piping = 1.0 - smoothstep(0.0, 0.06 + blur, edge);
    colour = mix(colour, PAINT, 0.8 * stitch + 0.25 * piping);
    colour *= mix(vec3(0.9, 0.87, 0.82), vec3(1.03), clamp(0.2 + 0.9 * sunny, 0.0, 1.0));

    float sun = sunless(animal_map, animal_frame, p - vec3(0.0, 0.2 * unit, 0.0));
    sun = max(sun, sunless(room_map, room_frame, p + vec3(0.0, 0.15 * unit, 0.0)));
    float open = (1.0 - 0.27 * sun) * (1.0 - smothered(animal_map, animal_frame, p));
    colour = mix(colour, SHADOW * vec3(0.6, 1.0, 1.2), top * (1.0 - open));

    float outline = 1.0 - clamp(edge / blur - 2.0, 0.0, 1.0);
    colour = mix(colour + 0.07 * chosen, ACCENT, chosen * outline);
    gl_FragColor = vec4(mix(backdrop, colour, clearness(p)), 1.0);
}
#endif
