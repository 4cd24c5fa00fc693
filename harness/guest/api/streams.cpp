// Streams and events.
#include <algorithm>

#include "guest/api/api.h"

using namespace warpschool;
using namespace warpschool::guest;

namespace {

constexpr int kGreatestPriority = -5;

void create_stream(Caller& caller, cudaStream_t* stream, unsigned flags, int priority) {
  caller.require(flags <= cudaStreamNonBlocking, CallFault::kUnknownFlags);
  caller.store_handle(stream, command::CreateStream{flags != cudaStreamNonBlocking,
                                                    std::clamp(priority, kGreatestPriority, 0)});
}

void create_event(Caller& caller, cudaEvent_t* event, unsigned flags) {
  caller.require(flags <= (cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess),
                 CallFault::kUnknownFlags);
  caller.store_handle(event, command::CreateEvent{(flags & cudaEventDisableTiming) == 0});
}

answer::Stream describe_stream(Caller& caller, cudaStream_t stream) {
  return caller.ask<answer::Stream>(command::DescribeStream{caller.stream(stream)});
}

// Attributes are hints about speed, and are only remembered.
cudaStreamAttrValue& attribute_of(Caller& caller, cudaStream_t stream, cudaStreamAttrID id) {
  static auto& values = *new std::map<std::pair<Handle, cudaStreamAttrID>, cudaStreamAttrValue>;
  const int priority = describe_stream(caller, stream).priority;
  cudaStreamAttrValue& value = values[{caller.stream(stream), id}];
  if (id == cudaLaunchAttributePriority) value.priority = priority;
  return value;
}

}  // namespace

extern "C" {

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return api(__func__, [&](Caller& caller) { create_stream(caller, stream, 0, 0); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return api(__func__, [&](Caller& caller) { create_stream(caller, stream, flags, 0); });
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return api(__func__, [&](Caller& caller) { create_stream(caller, stream, flags, priority); });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const bool is_default = address_of(stream) <= address_of(cudaStreamPerThread);
  return api_command(__func__,
                     command::DestroyStream{is_default ? kDefaultStream : address_of(stream)});
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return api(__func__, [&](Caller& caller) {
    caller.store(flags, describe_stream(caller, stream).is_blocking ? cudaStreamDefault
                                                                    : cudaStreamNonBlocking);
  });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return api(__func__, [&](Caller& caller) {
    caller.store(priority, describe_stream(caller, stream).priority);
  });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return api(__func__, [&](Caller& caller) {
    describe_stream(caller, stream);
    caller.store(id, caller.stream(stream) + 1);
  });
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID id,
                                   const cudaStreamAttrValue* value) {
  return api(__func__, [&](Caller& caller) {
    caller.require(value != nullptr, CallFault::kNullValue);
    attribute_of(caller, stream, id) = *value;
  });
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID id,
                                   cudaStreamAttrValue* value) {
  return api(__func__,
             [&](Caller& caller) { caller.store(value, attribute_of(caller, stream, id)); });
}

#if CUDART_VERSION >= 12080
cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
  return api(__func__, [&](Caller& caller) {
    describe_stream(caller, stream);
    caller.store(device, 0);
  });
}
#endif

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return api(__func__, [&](Caller& /*caller*/) {
    if (least != nullptr) *least = 0;
    if (greatest != nullptr) *greatest = kGreatestPriority;
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return api(__func__, [&](Caller& caller) {
    caller.send(command::Wait{command::Wait::kStream, caller.stream(stream)});
  });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return api(__func__, [&](Caller& caller) {
    caller.send(command::Wait{command::Wait::kStream, caller.stream(stream), true});
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return api(__func__, [&](Caller& caller) {
    caller.require(flags <= cudaEventWaitExternal, CallFault::kUnknownFlags);
    caller.enqueue(stream, work::WaitForEvent{address_of(event), flags == cudaEventWaitExternal});
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return api(__func__, [&](Caller& caller) { create_event(caller, event, 0); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return api(__func__, [&](Caller& caller) { create_event(caller, event, flags); });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return api_command(__func__, command::DestroyEvent{address_of(event)});
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return api(__func__,
             [&](Caller& caller) { caller.enqueue(stream, work::RecordEvent{address_of(event)}); });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return api(__func__, [&](Caller& caller) {
    caller.enqueue(stream, work::RecordEvent{address_of(event), flags == cudaEventRecordExternal});
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return api_command(__func__, command::Wait{command::Wait::kEvent, address_of(event)});
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return api_command(__func__, command::Wait{command::Wait::kEvent, address_of(event), true});
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return api(__func__, [&](Caller& caller) {
    caller.store(milliseconds, 0);
    const std::chrono::nanoseconds time(
        caller.ask<std::uint64_t>(command::TimeEvents{address_of(start), address_of(end)}));
    *milliseconds = std::chrono::duration<float, std::milli>(time).count();
  });
}

}  // extern "C"
