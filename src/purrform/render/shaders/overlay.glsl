// Averages the multisampled solids, with premultiplied alpha, to lay them over the floor.
#include "cell.glsl"

#ifdef VERTEX
void main() {
    place_cell();
}
#else
uniform sampler2DMS source;
out vec4 result;

void main() {
    vec4 sum = vec4(0.0);
    for (int i = 0; i < SAMPLES; i++) sum += texelFetch(source, ivec2(gl_FragCoord.xy), i);
    result = sum / float(SAMPLES);
}
#endif
