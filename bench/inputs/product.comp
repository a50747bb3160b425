#version 450
// A matrix of four-bit weights times a vector, with a reduction in shared memory.

layout(local_size_x = 64) in;

layout(binding = 0) readonly buffer Weights { uvec2 blocks[]; };
layout(binding = 1) readonly buffer Vector { vec4 values[]; };
layout(binding = 2) writeonly buffer Result { uint halves[]; };
layout(push_constant) uniform Shape {
    uint columns;
    uint rows;
    uint stride;
    float slope;
} shape;

shared vec2 partial[64];

vec4 unpack(uint nibbles) {
    return vec4(uvec4(nibbles) >> uvec4(0, 4, 8, 12) & 15u) - 8.0;
}

void main() {
    uint lane = gl_LocalInvocationID.x;
    uint row = gl_WorkGroupID.x % shape.rows, batch = gl_WorkGroupID.x / shape.rows;
    vec2 sums = vec2(0.0);
    for (uint column = lane; column < shape.columns; column += 64u) {
        uint at = 2u * (batch * shape.stride + column);
        for (uint side = 0u; side < 2u; side++) {
            uvec2 block = blocks[(2u * row + side) * shape.columns + column];
            vec2 scale = unpackHalf2x16(block.y);
            float sum = dot(unpack(block.x), values[at]) + dot(unpack(block.x >> 16), values[at + 1u]);
            sums[side] += scale.x * sum + scale.y;
        }
    }
    partial[lane] = sums;
    for (uint reach = 32u; reach > 0u; reach /= 2u) {
        barrier();
        if (lane < reach)
            partial[lane] += partial[lane + reach];
    }
    if (lane == 0u)
        halves[batch * shape.rows + row] = packHalf2x16(max(partial[0], shape.slope * partial[0]));
}
