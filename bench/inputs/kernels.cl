// Kernels of the usual kinds. They use clang's built-ins, so that no library is linked in.

#define GROUP(axis) __builtin_amdgcn_workgroup_id_##axis()
#define LOCAL(axis) __builtin_amdgcn_workitem_id_##axis()
#define TILE 16

static void synchronize(void) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

kernel void multiply(global const float *restrict a, global const float *restrict b,
                     global float *c, int rows, int columns, int depth, float scale) {
    local float left[TILE][TILE + 1], right[TILE][2 * TILE];
    int x = LOCAL(x), y = LOCAL(y), row = GROUP(y) * TILE + y, column = GROUP(x) * 2 * TILE + x;
    float sums[2] = {0, 0};
    for (int start = 0; start < depth; start += TILE) {
        left[y][x] = row < rows && start + x < depth ? a[row * depth + start + x] : 0;
        for (int side = 0; side < 2; side++) {
            int at = column + side * TILE;
            right[y][x + side * TILE] = at < columns ? b[(start + y) * columns + at] : 0;
        }
        synchronize();
#pragma unroll
        for (int k = 0; k < TILE; k++) {
            sums[0] += left[y][k] * right[k][x];
            sums[1] += left[y][k] * right[k][x + TILE];
        }
        synchronize();
    }
    for (int side = 0; side < 2; side++)
        if (row < rows && column + side * TILE < columns)
            c[row * columns + column + side * TILE] += scale * sums[side];
}

static uint turn(uint word, uint count) { return word << count | word >> (32 - count); }

kernel void scramble(global const uint4 *keys, global ulong *hits, volatile global uint *count,
                     ulong wanted, uint rounds) {
    size_t id = GROUP(x) * 64ul + LOCAL(x);
    uint4 key = keys[id];
    uint a = key.x, b = key.y, c = key.z, d = key.w;
    ulong digest = id;
    for (uint round = 0; round < rounds; round++) {
#pragma unroll
        for (uint step = 0; step < 12; step++) {
            uint mixed = step % 2 ? (b & c) | (~b & d) : b ^ c ^ d;
            uint next = turn(a + mixed + 0x01234567u * (step + 1), 3 + 2 * step) + b;
            a = d, d = c, c = b, b = next;
            if (step % 3 == 0)
                digest = (digest << 13 | digest >> 51) + ((ulong)a << 32 | (c >> 8 & 0xff));
        }
    }
    if (digest == wanted)
        hits[__atomic_fetch_add(count, 1, __ATOMIC_RELAXED) % 1000] = id;
}

kernel void sharpen(global const uchar4 *source, global float4 *target, int width, int height,
                    float amount) {
    int x = GROUP(x) * 8 + LOCAL(x), y = GROUP(y) * 8 + LOCAL(y);
    if (x >= width || y >= height)
        return;
    float4 sum = 0;
    float weights = 0;
    for (int dy = -1; dy <= 1; dy++)
#pragma unroll
        for (int dx = -1; dx <= 1; dx++) {
            int column = x + dx < 0 ? 0 : x + dx < width ? x + dx : width - 1;
            uchar4 pixel = source[(y + dy + height) % height * width + column];
            float weight = (dx || dy ? -amount : 9) * pixel.w;
            sum += weight * __builtin_convertvector(pixel, float4);
            weights += weight;
        }
    target[y * width + x] = sum / __builtin_sqrtf(__builtin_fabsf(weights) + 1);
}
