// Mistake: an object with virtual functions is built on the host and copied over,
// so its hidden table pointer is a host address.
#include <cstdio>
#include <new>

struct Shape { __host__ __device__ virtual int area() const = 0; };
struct Square : Shape {
    int side;
    __host__ __device__ Square(int s) : side(s) {}
    __host__ __device__ int area() const override { return side * side; }
};

__global__ void build(Square *where, int side) { new (where) Square(side); }
__global__ void measure(const Shape *s, int *out)
{
    *out = s->area(); // <-- here
}

int main()
{
    Square *d;
    int area = 0, *dArea;
    cudaMalloc(&d, sizeof(Square));
    cudaMalloc(&dArea, sizeof area);
#ifdef FIXED
    build<<<1, 1>>>(d, 5);
#else
    Square s(5);
    cudaMemcpy(d, &s, sizeof s, cudaMemcpyHostToDevice); // <-- here
#endif
    measure<<<1, 1>>>(d, dArea);
    cudaMemcpy(&area, dArea, sizeof area, cudaMemcpyDeviceToHost);
    cudaFree(d);
    cudaFree(dArea);
    puts(area == 25 ? "result: ok" : "result: wrong");
}
// finding: host-pointer-on-device
