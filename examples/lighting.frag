#version 450
// A textured surface under one point light, with a cut-out where the texture is transparent.

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 coordinates;
layout(location = 0) out vec4 colour;

layout(binding = 0) uniform sampler2D surface;
layout(binding = 1) uniform Light {
    vec3 origin;
    float ambient;
    vec3 tint;
    float shininess;
} light;

void main() {
    vec4 base = texture(surface, coordinates);
    if (base.a < 0.5)
        discard;
    vec3 n = normalize(normal);
    vec3 toward = normalize(light.origin - position);
    vec3 halfway = normalize(toward - normalize(position));
    float diffuse = max(dot(n, toward), 0.0);
    float specular = pow(max(dot(n, halfway), 0.0), light.shininess);
    colour = vec4(base.rgb * light.ambient + light.tint * (base.rgb * diffuse + specular), base.a);
}
