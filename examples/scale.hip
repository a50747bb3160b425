// Multiplies each value by a factor, in blocks of 256 threads. It needs no HIP headers.
extern "C" __attribute__((global)) void scale(float *values, float factor) {
    values[__builtin_amdgcn_workgroup_id_x() * 256 + __builtin_amdgcn_workitem_id_x()] *= factor;
}
