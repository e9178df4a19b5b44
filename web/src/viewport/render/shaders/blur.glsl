// Blurs a shadow map one way. Alpha is spread three times as far as the rest.
varying vec2 at;

#ifdef VERTEX
void main() {
    at = uv;
    gl_Position = vec4(position.xy, 0.0, 1.0);
}
#else
uniform sampler2D map;
uniform vec2 stride;

vec4 pair(float reach) {
    return textureLod(map, at + reach * stride, 0.0) + textureLod(map, at - reach * stride, 0.0);
}

void main() {
    vec4 near = pair(0.6), middle = pair(2.4);
    float wide = 0.13 * (near.a + middle.a) + 0.14 * pair(4.5).a + 0.1 * pair(7.0).a;
    gl_FragColor = vec4(0.35 * near.rgb + 0.15 * middle.rgb, wide);
}
#endif
