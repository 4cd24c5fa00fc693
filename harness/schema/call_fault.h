// Why the CUDA runtime refuses a call. An error code is too coarse to teach from: most of these are
// cudaErrorInvalidValue.
#pragma once

#include <cstdint>

namespace warpschool {

enum class CallFault : std::uint8_t {
  // Any call
  kNullResult,
  kNullAllocationResult,
  kNullCount,
  kNullMode,
  kNullParameters,
  kNullProperties,
  kNullValue,
  kNullFunction,
  kNullDependencies,
  kUnknownFlags,
  kFlagsNotZero,
  kBadAttachFlags,
  kUnknownLimit,
  kUnknownAttribute,
  kUnknownAdvice,
  kUnknownCopyKind,
  kUnknownDevice,
  kNoPeer,
  kNoRoomForAnswer,
  kWaitsInHostFunction,
  // Memory
  kTooManyBytes,
  kFreesHostMemory,
  kFreesUnknownPointer,
  kFreesCallersMemory,
  kNotHostMemory,
  kAlreadyPinned,
  kNotRegistered,
  kNotPinned,
  kNotManaged,
  kUnknownPool,
  kDefaultPoolDestroyed,
  kNoSize,
  // Copies
  kNullSide,
  kWildSide,
  kRowWiderThanPitch,
  kSymbolOnWrongSide,
  kNotASymbol,
  kNotTwoPitchedPointers,
  kBoxTallerThanSlice,
  kBadElementSize,
  // Launches
  kNotAKernel,
  kBadLaunchShape,
  kCooperativeGridTooLarge,
  kNoArguments,
  kBadCallback,
  kBadCarveOut,
  kTooMuchShared,
  kEmptyBlock,
  kBlocksDoNotFit,
  // Streams and events
  kUnknownStream,
  kDefaultStreamDestroyed,
  kUnknownEvent,
  kEventNotRecorded,
  kEventWithoutTiming,
  // Capture
  kCaptureSpoiled,
  kNotCapturing,
  kAlreadyCapturing,
  kCaptureBeganElsewhere,
  kCaptureUnjoined,
  kEventFromOutsideCapture,
  kEventInCapture,
  kMayWaitDuringCapture,
  kWaitsForCapturedStream,
  kDefaultStreamJoinsCapture,
  kDefaultStreamCaptured,
  kCallbackCaptured,
  kGraphLaunchCaptured,
  // Graphs
  kUnknownGraph,
  kUnknownExecutable,
  kUnknownNode,
  kNodeOfOtherType,
  kNodeOfOtherGraph,
  kDependencyInOtherGraph,
  kBadEdge,
  kEdgeExists,
  kNoSuchEdge,
  kNotAClone,
  kCycle,
};

}  // namespace warpschool
