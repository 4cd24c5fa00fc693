// Mistake: each step of the scan reads a neighbour that the same step is updating.
#include <iostream>

__global__ void scan(unsigned *out)
{
	__shared__ unsigned s[64];
	unsigned t = threadIdx.x;
	s[t] = 1;
	for (unsigned d = 1; d < 64; d *= 2) {
		__syncthreads();
#ifdef FIXED
		unsigned left = t >= d ? s[t - d] : 0;
		__syncthreads();
		s[t] += left;
#else
		if (t >= d) s[t] += s[t - d]; // <-- here
#endif
	}
	out[t] = s[t];
}

int main()
{
	unsigned out[64], *d, good = 0;
	cudaMalloc(&d, sizeof out);
	scan<<<1, 64>>>(d);
	cudaMemcpy(out, d, sizeof out, cudaMemcpyDeviceToHost);
	cudaFree(d);
	for (unsigned i = 0; i < 64; i++) good += out[i] == i + 1;
	std::cout << (good == 64 ? "result: ok\n" : "result: wrong\n");
}
// finding: data-race
