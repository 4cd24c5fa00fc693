// What follows "cudaMemcpy failed: ", for each reason that a call can be refused.
#include "report/wording/writer.h"

namespace warpschool::wording {
namespace {

// A word in braces stands for that field of the evidence.
const char* pattern_for(CallFault fault) {
  using enum CallFault;
  switch (fault) {
    case kNullResult:
      return "the pointer for its result is null";
    case kNullAllocationResult:
      return "it needs the address of a pointer to fill in, and was given null";
    case kNullCount:
      return "the pointer for the count is null";
    case kNullMode:
      return "the pointer to the mode is null";
    case kNullParameters:
      return "the parameters are null";
    case kNullProperties:
      return "the properties are null";
    case kNullValue:
      return "the value is null";
    case kNullFunction:
      return "the function is null";
    case kNullDependencies:
      return "the list of dependencies is null";
    case kUnknownFlags:
      return "the flags are unknown";
    case kFlagsNotZero:
      return "the flags must be 0";
    case kBadAttachFlags:
      return "the flags must be cudaMemAttachGlobal or cudaMemAttachHost";
    case kUnknownLimit:
      return "there is no such limit";
    case kUnknownAttribute:
      return "there is no such attribute";
    case kUnknownAdvice:
      return "the advice is unknown";
    case kUnknownCopyKind:
      return "the kind of copy is unknown";
    case kUnknownDevice:
      return "there is one device, number 0";
    case kNoPeer:
      return "there is no other device";
    case kNoRoomForAnswer:
      return "there is no room for the answer";
    case kWaitsInHostFunction:
      return "a host function must not wait for the device, which is waiting for it";
    case kTooManyBytes:
      return "no GPU has {amount} bytes to give";
    case kFreesHostMemory:
      return "the pointer is to something {region}";
    case kFreesUnknownPointer:
      return "the pointer is not one that CUDA allocated";
    case kFreesCallersMemory:
      return "`{name}` belongs to the caller, who still needs it";
    case kNotHostMemory:
      return "the range is not host memory";
    case kAlreadyPinned:
      return "the range is pinned already";
    case kNotRegistered:
      return "the memory is not registered";
    case kNotPinned:
      return "the memory is not pinned";
    case kNotManaged:
      return "the range is not all in one managed allocation";
    case kUnknownPool:
      return "the pool was never created, or has been destroyed";
    case kDefaultPoolDestroyed:
      return "the default pool cannot be destroyed";
    case kNoSize:
      return "it needs a size";
    case kNullSide:
      return "its {side} is a null pointer";
    case kWildSide:
      return "its {side} points at nothing: it may never have been set";
    case kRowWiderThanPitch:
      return "a row of {amount} bytes is wider than its {side}'s pitch, {bound}";
    case kSymbolOnWrongSide:
      return "a symbol is on the device, whatever the kind of copy says";
    case kNotASymbol:
      return "the symbol must be a __device__ or __constant__ variable itself, not its address or "
             "its name in quotes";
    case kNotTwoPitchedPointers:
      return "each side must be either an array or a pitched pointer";
    case kBoxTallerThanSlice:
      return "the box has more rows than a slice does";
    case kBadElementSize:
      return "an element must be 1, 2 or 4 bytes";
    case kNotAKernel:
      return "the function is not a kernel";
    case kBadLaunchShape:
      return "{shape}";
    case kCooperativeGridTooLarge:
      return "all {amount} blocks must run at once, and {bound} fit";
    case kNoArguments:
      return "the kernel has parameters, but no arguments were given";
    case kBadCallback:
      return "it needs a function, and flags of 0";
    case kBadCarveOut:
      return "a carve-out is a percentage, or -1";
    case kTooMuchShared:
      return "a block may have at most {bound} bytes of shared memory";
    case kEmptyBlock:
      return "a block needs at least one thread";
    case kBlocksDoNotFit:
      return "so many blocks do not fit at all";
    case kUnknownStream:
      return "the stream was never created, or has been destroyed";
    case kDefaultStreamDestroyed:
      return "a default stream cannot be destroyed";
    case kUnknownEvent:
      return "the event was never created, or has been destroyed";
    case kEventNotRecorded:
      return "an event has not been recorded";
    case kEventWithoutTiming:
      return "an event was created with timing disabled";
    case kCaptureSpoiled:
      return "an earlier call spoiled the capture";
    case kNotCapturing:
      return "the stream is not being captured";
    case kAlreadyCapturing:
      return "the stream is being captured already";
    case kCaptureBeganElsewhere:
      return "the capture began in another stream";
    case kCaptureUnjoined:
      return "work was forked to another stream, and never joined by an event";
    case kEventFromOutsideCapture:
      return "a captured stream cannot wait for an event from outside the capture";
    case kEventInCapture:
      return "the event was recorded in a stream that is being captured";
    case kMayWaitDuringCapture:
      return "it may wait for the device, which is not allowed while a stream is being captured";
    case kWaitsForCapturedStream:
      return "its stream is being captured, so there is nothing to wait for";
    case kDefaultStreamJoinsCapture:
      return "the default stream would have to wait for a stream that is being captured";
    case kDefaultStreamCaptured:
      return "the default stream cannot be captured";
    case kCallbackCaptured:
      return "a callback cannot be captured";
    case kGraphLaunchCaptured:
      return "a graph's launch cannot be captured";
    case kUnknownGraph:
      return "the graph was never created, or has been destroyed";
    case kUnknownExecutable:
      return "the graph was never instantiated, or has been destroyed";
    case kUnknownNode:
      return "the node is not in any graph";
    case kNodeOfOtherType:
      return "the node is of another type";
    case kNodeOfOtherGraph:
      return "the node is not from the graph that was instantiated";
    case kDependencyInOtherGraph:
      return "a dependency is in another graph";
    case kBadEdge:
      return "an edge must join two nodes of the graph";
    case kEdgeExists:
      return "the edge is there already";
    case kNoSuchEdge:
      return "there is no such edge";
    case kNotAClone:
      return "the graph was not cloned from the node's";
    case kCycle:
      return "the graph has a cycle";
    case kCaptureOfOtherThread:
      return "another thread began the capture, and not in the relaxed mode";
    case kFreesOutsideMemory:
      return "a graph can free only memory that a graph allocated";
    case kGraphOwnsMemory:
      return "a graph that allocates or frees can have one instance, and no copy";
    case kGraphMemoryNotFreed:
      return "what the graph's last launch allocated has not been freed";
    case kUnknownArray:
      return "the array is not one that CUDA allocated";
    case kUnknownTexture:
      return "the object was never created, or has been destroyed";
    case kBadChannels:
      return "a texel has 1, 2 or 4 equal channels, of 8, 16 or 32 bits";
    case kBadArrayShape:
      return "no array can have that shape with those flags";
    case kOutsideArray:
      return "the copy does not lie inside the array";
    case kNotForSurfaces:
      return "a surface's memory must be a CUDA array";
    case kFiltersIntegers:
      return "linear filtering needs a texture that is read as floats";
    case kCannotNormalise:
      return "only integers of 8 or 16 bits can be read as normalised floats";
    case kTextureMisaligned:
      return "a texture's memory must start at a multiple of 512 bytes, and its rows at multiples "
             "of 32";
    case kDriverNotInitialised:
      return "cuInit has not been called";
    case kNoContext:
      return "this thread has no current context";
    case kUnknownContext:
      return "the context was never created, or has been destroyed";
    case kUnknownModule:
      return "the module was never loaded, or has been unloaded";
    case kNoSuchName:
      return "the module has no `{name}`; a C++ name is mangled unless it is `extern \"C\"`";
    case kUnreadableFile:
      return "it cannot read {name}";
    case kUnwritableFile:
      return "it cannot write {name}";
    case kUnknownHandle:
      return "the handle was never created, or has been destroyed";
    case kNotWholePieces:
      return "`{name}` must come to a multiple of 16 bytes, and is {amount} over";
    case kOutOfRange:
      return "`{name}` has {amount}, and must be from 1 to {bound}";
    case kWiderThanSwizzle:
      return "a row of the box is {amount} bytes, which is more than its swizzle's {bound}";
    case kBadArgument:
      return "its argument `{name}` is not valid";
    case kLeadingDimensionTooSmall:
      return "`{name}` is {amount}, but a column has {bound} elements; cuBLAS stores a matrix "
             "column by column";
  }
  return "it was refused";
}

}  // namespace

std::string shape_fault_text(const evidence::BadShape& found) {
  using evidence::BadShape;
  const auto extents = [](const Dim& dim) {
    return fmt::format("{} x {} x {}", dim.x, dim.y, dim.z);
  };
  if (found.fault == BadShape::kSharedMemory) {
    return fmt::format(
        "{} static and {} dynamic bytes of shared memory are more than the {} allowed",
        found.static_bytes, found.dynamic_bytes, found.bound);
  }
  if (found.fault == BadShape::kRegisters) {
    return fmt::format(
        "each thread takes {} registers, so a block may have {} threads, and this one has {}",
        found.registers, found.bound, found.shape.count());
  }
  const std::string cluster = "a cluster of " + extents(found.shape) + " blocks";
  if (found.fault == BadShape::kClusterTooLarge)
    return fmt::format("{} must have from 1 to {}", cluster, found.bound);
  if (found.fault == BadShape::kClusterUneven)
    return cluster + " does not divide the grid of " + extents(found.largest);
  if (found.fault == BadShape::kOtherCluster)
    return cluster + " is not the kernel's own, of " + extents(found.largest);
  if (found.fault > BadShape::kBlock) {
    return fmt::format("a block of {} threads is more than the {} allowed{}", found.shape.count(),
                       found.bound,
                       found.fault == BadShape::kLaunchBounds ? " by its __launch_bounds__" : "");
  }
  const bool is_empty = found.shape.x == 0 || found.shape.y == 0 || found.shape.z == 0;
  return fmt::format("the {} is {}, {}", found.fault == BadShape::kGrid ? "grid" : "block",
                     extents(found.shape),
                     is_empty ? "which is empty" : "and may be at most " + extents(found.largest));
}

void write(Writer& out, const evidence::CallRefused& found) {
  const std::string reason = fmt::format(
      fmt::runtime(pattern_for(found.fault)), fmt::arg("amount", found.amount),
      fmt::arg("bound", found.bound), fmt::arg("name", found.name),
      fmt::arg("shape", shape_fault_text(found.shape)), fmt::arg("side", side_name(found.side)),
      fmt::arg("region", region_text(found.region)));
  out.headline("{} failed: {}", found.function, reason);
  if (found.fault != CallFault::kBadLaunchShape ||
      found.shape.fault != evidence::BadShape::kRegisters)
    return;
  out.help("launch smaller blocks, or have the compiler fit these with __launch_bounds__({})",
           found.shape.shape.count());
}

}  // namespace warpschool::wording
