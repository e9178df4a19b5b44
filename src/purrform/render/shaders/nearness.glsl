// How much the lowest skin over each spot darkens the ground: tightly, then broadly. Each weight
// is paired with itself times the ground's height, so that a blur knows which level it came from.
#ifdef VERTEX
uniform mat4 to_plan;
in vec3 point;
in float ground;
out vec2 heights;

void main() {
    heights = vec2(point.y - ground, ground);
    gl_Position = 2.0 * to_plan * vec4(point, 1.0) - 1.0;
}
#else
in vec2 heights;
out vec4 result;

void main() {
    vec2 weights = exp(-max(heights.x, 0.0) / vec2(0.06, 0.9));
    result = weights.xxyy * vec2(1.0, heights.y).xyxy;
}
#endif
