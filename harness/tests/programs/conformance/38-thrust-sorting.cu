// Thrust: radix and merge sorts, unique, reduction by key, searching, merging, partitions and fancy iterators.
#include <thrust/binary_search.h>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/gather.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/merge.h>
#include <thrust/partition.h>
#include <thrust/remove.h>
#include <thrust/sequence.h>
#include <thrust/set_operations.h>
#include <thrust/sort.h>
#include <thrust/tuple.h>
#include <thrust/unique.h>
#include "../support.h"
using Ints = thrust::device_vector<int>;
struct ByLastDigit { __device__ bool operator()(int a, int b) const { return a % 10 < b % 10; } };
struct IsOdd { __device__ bool operator()(int a) const { return a & 1; } };
struct Product { template <class Pair> __device__ int operator()(Pair p) const { return thrust::get<0>(p) * thrust::get<1>(p); } };
template <class T> void show(const char* label, const thrust::device_vector<T>& v) {
  std::vector<T> host(v.size());
  thrust::copy(v.begin(), v.end(), host.begin());
  show(label, host);
}
int main() {
  const int n = 9001;
  const Ints data = numbers<int>(n, 0, 499);
  Ints keys = data, order(n), work(n), sums(n);
  thrust::sequence(order.begin(), order.end());
  thrust::stable_sort_by_key(keys.begin(), keys.end(), order.begin());
  show("sorted keys", keys);
  show("their order", order);
  thrust::gather(order.begin(), order.end(), data.begin(), work.begin());
  printf("gather agrees %d, sorted %d\n", work == keys, thrust::is_sorted(keys.begin(), keys.end()));
  sums.erase(thrust::reduce_by_key(keys.begin(), keys.end(), order.begin(), work.begin(), sums.begin()).second, sums.end());
  show("reduce_by_key", sums);
  Ints bounds(50);
  thrust::upper_bound(keys.begin(), keys.end(), thrust::make_counting_iterator(0), thrust::make_counting_iterator(50), bounds.begin());
  show("upper_bound", bounds);
  keys.erase(thrust::unique(keys.begin(), keys.end()), keys.end());
  show("unique", keys);
  Ints merged(keys.size() + bounds.size());
  thrust::merge(keys.begin(), keys.end(), bounds.begin(), bounds.end(), merged.begin());
  show("merge", merged);
  merged.erase(thrust::set_intersection(keys.begin(), keys.end(), bounds.begin(), bounds.end(), merged.begin()), merged.end());
  show("set_intersection", merged);
  work = data;
  thrust::stable_sort(work.begin(), work.end(), ByLastDigit());
  show("merge sort", work);
  thrust::stable_partition(work.begin(), work.end(), IsOdd());
  show("stable_partition", work);
  work.erase(thrust::remove_if(work.begin(), work.end(), IsOdd()), work.end());
  show("remove_if", work);
  auto pairs = thrust::make_zip_iterator(thrust::make_tuple(data.begin(), order.begin()));
  thrust::transform(pairs, pairs + 50, bounds.begin(), Product());
  show("zip", bounds);
  printf("max at %d, first 77 at %d, odd %d, dot %d\n", int(thrust::max_element(data.begin(), data.end()) - data.begin()),
         int(thrust::find(data.begin(), data.end(), 77) - data.begin()), int(thrust::count_if(data.begin(), data.end(), IsOdd())),
         thrust::inner_product(data.begin(), data.end(), data.begin(), 0));
  float* raw = upload(numbers<float>(700, -300, 300));
  thrust::sort(thrust::device, raw, raw + 700, thrust::greater<float>());
  show("floats, falling", take(raw, 700));
}
