// A pass that casts a ray through each pixel, to meet the floor.
#ifdef VERTEX
uniform mat3 ray_starts, ray_directions;
in vec2 corner;
out vec3 start, direction;
out vec2 at;

void main() {
    start = ray_starts * vec3(corner, 1.0);
    direction = ray_directions * vec3(corner, 1.0);
    at = 0.5 * corner + 0.5;
    gl_Position = vec4(corner, 0.0, 1.0);
}
#else
in vec3 start, direction;
in vec2 at;

const float LEVEL = -1e-5;  // a ray must fall faster than this to meet the floor

vec3 floor_point() {
    return start - direction * start.y / min(direction.y, LEVEL);
}
#endif
