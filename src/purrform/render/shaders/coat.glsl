// What the lit and the cartoon animal share of a material.
uniform sampler2D coat;
uniform vec2 mirrors;  // 1 along an axis on which the texture repeats back and forth
uniform bool faceted;

vec2 wrapped(vec2 at) {
    return mix(at, 1.0 - abs(mod(at, 2.0) - 1.0), mirrors);
}

// The normal of the triangle itself, on the side that is seen.
vec3 facet(vec3 p) {
    return normalize(cross(dFdx(p), dFdy(p)));
}
