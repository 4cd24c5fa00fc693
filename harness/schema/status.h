// The error codes that the device returns. Their numbers are those of the CUDA runtime's
// cudaError_t, to which the guest holds them when it is compiled.
#pragma once

#include <cstdint>
#include <string_view>

// clang-format off
#define WARPSCHOOL_EACH_ERROR(X)                                                                   \
  X(InvalidValue, 1) X(MemoryAllocation, 2) X(InvalidConfiguration, 9) X(InvalidPitchValue, 12)    \
  X(InvalidSymbol, 13) X(InvalidMemcpyDirection, 21) X(InvalidDeviceFunction, 98)                  \
  X(InvalidDevice, 101) X(PeerAccessUnsupported, 217) X(InvalidResourceHandle, 400)                \
  X(IllegalState, 401) X(NotReady, 600) X(IllegalAddress, 700) X(Assert, 710)                      \
  X(HostMemoryAlreadyRegistered, 712) X(HostMemoryNotRegistered, 713) X(IllegalInstruction, 715)   \
  X(MisalignedAddress, 716) X(LaunchFailure, 719) X(CooperativeLaunchTooLarge, 720)                \
  X(NotPermitted, 800) X(NotSupported, 801) X(InitializationError, 3) X(DevicesUnavailable, 46)    \
  X(InvalidChannelDescriptor, 20) X(InvalidFilterSetting, 26) X(InvalidNormSetting, 27)            \
  X(DeviceUninitialized, 201) X(FileNotFound, 301) X(OperatingSystem, 304) X(SymbolNotFound, 500)  \
  X(LaunchOutOfResources, 701) X(StreamCaptureWrongThread, 908)                                    \
  X(StreamCaptureUnsupported, 900) X(StreamCaptureInvalidated, 901) X(StreamCaptureUnmatched, 903) \
  X(StreamCaptureUnjoined, 904) X(StreamCaptureIsolation, 905) X(StreamCaptureImplicit, 906)       \
  X(CapturedEvent, 907) X(GraphExecUpdateFailure, 910) X(InvalidClusterSize, 912)
// clang-format on

namespace warpschool {

enum class Status : std::uint16_t {
  kSuccess = 0,
#define ENUMERATOR(name, number) k##name = (number),
  WARPSCHOOL_EACH_ERROR(ENUMERATOR)
#undef ENUMERATOR
};

// Such as "cudaErrorInvalidValue".
constexpr std::string_view name_of(Status status) {
#define NAME(name, number) \
  if (status == Status::k##name) return "cudaError" #name;
  WARPSCHOOL_EACH_ERROR(NAME)
#undef NAME
  return status == Status::kSuccess ? "cudaSuccess" : "cudaErrorUnknown";
}

}  // namespace warpschool
