#version 450
// A normal-mapped surface under several lights, with a shadow, fog and tone mapping.

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 coordinates;
layout(location = 3) in vec4 tint;
layout(location = 0) out vec4 colour;

struct Light {
    vec4 origin;
    vec4 radiance;
};

layout(binding = 0) uniform sampler2D albedo;
layout(binding = 1) uniform sampler2D bumps;
layout(binding = 2) uniform sampler2DShadow shadows;
layout(binding = 3) uniform Scene {
    mat4 toShadow;
    vec4 fog;
    vec3 eye;
    int count;
    float roughness;
    uint options;
    Light lights[8];
} scene;

float visibility() {
    vec4 seen = scene.toShadow * vec4(position, 1.0);
    float sum = 0.0;
    for (int tap = 0; tap < 4; tap++)
        sum += texture(shadows, seen.xyz / seen.w + vec3(tap & 1, tap >> 1, 0) / 1024.0);
    return sum / 4.0;
}

void main() {
    vec4 base = texture(albedo, coordinates) * tint;
    vec3 n = normalize(normal), view = normalize(scene.eye - position);
    if ((scene.options & 1u) != 0u) {
        vec3 tangent = normalize(dFdx(position)), bump = texture(bumps, coordinates).xyz * 2.0 - 1.0;
        n = normalize(mat3(tangent, cross(n, tangent), n) * bump);
    }
    float lit = (scene.options & 2u) != 0u ? visibility() : 1.0;
    if (base.a < 0.1)
        discard;
    vec3 sum = 0.03 * base.rgb;
    for (int index = 0; index < scene.count; index++) {
        vec3 toward = scene.lights[index].origin.xyz - position;
        float reach = length(toward) / scene.lights[index].origin.w;
        if (reach > 1.0)
            continue;
        toward = normalize(toward);
        float facing = max(dot(n, normalize(toward + view)), 0.0);
        vec3 sheen = mix(base.rgb, vec3(1.0), pow(1.0 - max(dot(n, view), 0.0), 5.0));
        vec3 reflected = base.rgb + sheen * pow(facing, 2.0 / scene.roughness);
        sum += lit * smoothstep(1.0, 0.0, reach) * clamp(dot(n, toward), 0.0, 1.0) * reflected
            * scene.lights[index].radiance.rgb;
    }
    sum = mix(scene.fog.rgb, sum, exp(-scene.fog.a * distance(scene.eye, position)));
    colour = vec4(pow(sum / (1.0 + sum), vec3(1.0 / 2.2)), base.a);
}
