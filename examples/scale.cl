// Multiplies each value by the square root of a factor.
kernel void scale(global float *values, float factor) {
    values[get_global_id(0)] *= sqrt(factor);
}
