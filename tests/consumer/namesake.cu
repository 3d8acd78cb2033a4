static __global__ void namesake(int* p) { *p = 2; }

void launch_the_other_namesake() { namesake<<<1, 1>>>(nullptr); }
