// Mistake: cudaMalloc is asked to write its answer into a member of a struct that is itself
// in device memory. On a real machine this is a segmentation fault.
#include <stdio.h>

typedef struct { int n; int *items; } List;

__global__ void fill(List *l) { l->items[threadIdx.x] = l->n; }

int main()
{
    List staged = {8, NULL}, *d_list;
    int last = 0;
    cudaMalloc((void **)&d_list, sizeof(List));
#ifdef FIXED
    cudaMalloc((void **)&staged.items, 8 * sizeof(int));
    cudaMemcpy(d_list, &staged, sizeof(List), cudaMemcpyHostToDevice);
#else
    cudaMemcpy(d_list, &staged, sizeof(List), cudaMemcpyHostToDevice);
    cudaMalloc((void **)&d_list->items, 8 * sizeof(int)); // <-- here
#endif
    fill<<<1, 8>>>(d_list);
    cudaMemcpy(&staged, d_list, sizeof(List), cudaMemcpyDeviceToHost);
    cudaMemcpy(&last, staged.items + 7, sizeof last, cudaMemcpyDeviceToHost);
    cudaFree(staged.items);
    cudaFree(d_list);
    puts(last == 8 ? "result: ok" : "result: wrong");
}
// finding: device-pointer-on-host
