// One direction of two Gaussian blurs: a narrow one of red and green, a wide one of blue and alpha.
#ifdef VERTEX
#include "screen.glsl"
#else
uniform sampler2D source;
uniform vec2 along;
uniform float stride;  // one texel of the result
uniform vec2 deviations;  // as fractions of the map
in vec2 at;
out vec4 result;

void main() {
    int reach = int(ceil(2.5 * deviations.y / stride));
    vec4 sum = vec4(0.0), total = vec4(0.0);
    for (int i = -reach; i <= reach; i++) {
        vec2 away = float(i) * stride / deviations;
        vec4 weights = exp(-0.5 * away * away).xxyy;
        sum += weights * textureLod(source, at + float(i) * stride * along, 0.0);
        total += weights;
    }
    result = sum / total;
}
#endif
