// The vertex stage of a pass over a whole texture. `at` runs from 0 to 1.
in vec2 corner;
out vec2 at;

void main() {
    at = 0.5 * corner + 0.5;
    gl_Position = vec4(corner, 0.0, 1.0);
}
