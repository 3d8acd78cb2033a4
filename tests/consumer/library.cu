__attribute__((visibility("default"))) __global__ void in_library(int* p) { *p = 111; }
