// Lays a shadow map on the floor.
#ifndef VERTEX
uniform sampler2D map;
uniform vec4 frame;
uniform float depth;  // of the dark under things

void main() {
    vec2 place = along_sun(frame, p);
    float sun = 0.27 * textureLod(map, place, 0.0).r * on_map(place);
    float dark = 1.0 - (1.0 - sun) * (1.0 - depth * smothered(map, frame, p));
    gl_FragColor = vec4(SHADOW, dark * clearness(p));
}
#endif
