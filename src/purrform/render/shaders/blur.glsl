// One direction of two Gaussian blurs: a narrow one of red and green, a wide one of blue and alpha.
#ifdef VERTEX
#include "screen.glsl"
#else
uniform sampler2D source;
uniform vec2 along;  // one texel of the result
uniform int reach;
uniform vec2 weights[2 * MOST_REACH + 1];
in vec2 at;
out vec4 result;

void main() {
    result = vec4(0.0);
    for (int i = -reach; i <= reach; i++) {
        result += weights[MOST_REACH + i].xxyy * textureLod(source, at + float(i) * along, 0.0);
    }
}
#endif
