// Making and destroying texture and surface objects. The rules are those that the CUDA Runtime
// API's manual gives for cudaCreateTextureObject.
#include "gpu/device/handlers.h"

namespace warpschool::sim {
namespace {

constexpr std::uint64_t kTextureAlignment = 512;
constexpr std::uint64_t kTexturePitchAlignment = 32;

void require_sound_sampler(DeviceState& device, const Sampler& sampler, TexelFormat format) {
  const bool is_integer = format.kind != TexelFormat::kFloat;
  device.require(!sampler.normalises_values || (is_integer && format.channel_bytes <= 2),
                 CallFault::kCannotNormalise, Status::kInvalidNormSetting);
  device.require(!sampler.interpolates || !is_integer || sampler.normalises_values,
                 CallFault::kFiltersIntegers, Status::kInvalidFilterSetting);
}

}  // namespace

Handle handle(DeviceState& device, const command::CreateTexture& create) {
  const Texture& texture = create.texture;
  device.require(texture.format.is_valid(), CallFault::kBadChannels,
                 Status::kInvalidChannelDescriptor);
  device.require(texture.size.x > 0 && texture.size.y > 0 && texture.size.z > 0,
                 CallFault::kNoSize);
  if (texture.sampler) require_sound_sampler(device, *texture.sampler, texture.format);
  const Allocation* allocation = device.machine.memory.find(texture.base);
  if (allocation == nullptr)
    device.refuse(Status::kInvalidValue, {.fault = CallFault::kBadArgument, .name = "devPtr"});
  const bool is_array = allocation->flags == kArrayFlag;
  device.require(is_array || (texture.base % kTextureAlignment == 0 &&
                              texture.pitch % kTexturePitchAlignment == 0),
                 CallFault::kTextureMisaligned);
  const Handle object = device.new_handle();
  device.machine.textures[object] = {texture, device.call()};
  return object;
}

// Work that is queued may still use it.
void handle(DeviceState& device, const command::DestroyTexture& destroy) {
  if (destroy.texture == 0) return;
  device.require(device.machine.textures.contains(destroy.texture), CallFault::kUnknownTexture);
  device.run_up_to(device.timelines.everything());
  device.machine.textures.erase(destroy.texture);
}

}  // namespace warpschool::sim
