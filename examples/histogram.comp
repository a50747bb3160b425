#version 450
// Counts the pixels of each brightness, first in shared memory and then in the buffer.

layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Pixels { uint pixels[]; };
layout(binding = 1) buffer Counts { uint counts[256]; };

shared uint partial[256];

void main() {
    uint bin = gl_LocalInvocationIndex;
    partial[bin] = 0;
    barrier();
    uint pixel = pixels[gl_GlobalInvocationID.x];
    uint brightness = (pixel & 255) * 77 + (pixel >> 8 & 255) * 150 + (pixel >> 16 & 255) * 29;
    atomicAdd(partial[brightness >> 8], 1);
    barrier();
    atomicAdd(counts[bin], partial[bin]);
}
